; The Windows installer, for one user and without an administrator. The Chinese is model-written.
; `build.py` defines VERSION, WORK, FROZEN, KILOBYTES and OUT, and lists the app's files in removal.nsh.

; Debian's NSIS can make a 64-bit installer, which is the only kind that our Wine runs. The one for Windows cannot.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
; The two programs hold the same modules, and a dictionary this large stores them once.
SetCompressorDictSize 32
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define NAME "nn-playground"
!define WINDOW "playground-window.exe"
!define ENGLISH_TITLE "Neural Network Playground"
!define CHINESE_TITLE "神经网络实验场"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define CLASSES "Software\Classes"

Name "$(Title)"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText "$(Title) ${VERSION}"

!define MUI_ICON "${WORK}/icon.ico"
!define MUI_UNICON "${WORK}/icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(WhatStays)"
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE ClaimFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
; The installer speaks the language of Windows if that is Chinese, and otherwise English.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Words name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Words Title "${ENGLISH_TITLE}" "${CHINESE_TITLE}"
!insertmacro Words project "${ENGLISH_TITLE} project" "${CHINESE_TITLE}项目"
!insertmacro Words lesson "${ENGLISH_TITLE} lesson" "${CHINESE_TITLE}课程"
!insertmacro Words TooOld "The app needs 64-bit Windows 10 or 11." "本程序需要 64 位的 Windows 10 或 11。"
!insertmacro Words StillOpen \
  "The app is still open. Save your work and close it, then try again." \
  "程序仍在运行。请保存并关闭程序，然后重试。"
!insertmacro Words NotWritable \
  "You cannot write to this folder. Choose another one." \
  "无法写入此文件夹，请另选一个。"
!insertmacro Words WhatStays \
  "This removes the app, its settings and its record of finished lessons. Your projects, your own lessons and unsaved work stay." \
  "将删除程序、程序设置和课程完成记录。你的项目、自编课程和未保存的内容都会保留。"

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro Associate suffix kind
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ${If} $0 != "${NAME}.${kind}"
    WriteRegStr HKCU "${CLASSES}\${NAME}.${kind}" Previous $0
  ${EndIf}
  WriteRegStr HKCU "${CLASSES}\${suffix}" "" "${NAME}.${kind}"
  WriteRegStr HKCU "${CLASSES}\${NAME}.${kind}" "" "$(${kind})"
  WriteRegStr HKCU "${CLASSES}\${NAME}.${kind}\DefaultIcon" "" "$INSTDIR\${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${NAME}.${kind}\shell\open\command" "" '"$INSTDIR\${WINDOW}" "%1"'
!macroend

; The file type goes back to the program that had it before, if there was one.
!macro Dissociate suffix kind
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ReadRegStr $1 HKCU "${CLASSES}\${NAME}.${kind}" Previous
  ${If} $0 == "${NAME}.${kind}"
    ${If} $1 == ""
      DeleteRegValue HKCU "${CLASSES}\${suffix}" ""
      DeleteRegKey /ifempty HKCU "${CLASSES}\${suffix}"
    ${Else}
      WriteRegStr HKCU "${CLASSES}\${suffix}" "" $1
    ${EndIf}
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${NAME}.${kind}"
  DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Explorer\FileExts\${suffix}\OpenWithProgids" "${NAME}.${kind}"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "$(TooOld)" /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

; The app always gets a folder with its own name, so that it overwrites nothing in the one that was chosen.
Function ClaimFolder
  ${GetFileName} $INSTDIR $0
  ${If} $0 != "${NAME}"
    StrCpy $INSTDIR "$INSTDIR\${NAME}"
  ${EndIf}
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    MessageBox MB_ICONEXCLAMATION "$(NotWritable)" /SD IDOK
    Abort
  ${EndIf}
  Delete $0
FunctionEnd

Section
  Call ClaimFolder  ; A silent installer shows no page that would do this.

  ; Only the older version knows its own files, so its uninstaller removes them.
  ReadRegStr $1 HKCU "${ENTRY}" InstallLocation
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall.exe"
    !insertmacro WaitUntilClosed "$1\${WINDOW}"
    !insertmacro WaitUntilClosed "$1\playground.exe"
    ExecWait '"$1\uninstall.exe" /S /UPDATE _?=$1'
    Delete "$1\uninstall.exe"
    RMDir $1
  ${EndIf}

  ; The uninstaller comes first, so that even an installation that was cut short can be removed.
  SetOutPath $INSTDIR
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" DisplayName "$(Title)"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\${WINDOW}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1

  File /r "${FROZEN}\*"

  ; The app starts in this folder, so it is where the first project is offered to be saved.
  SetOutPath $DOCUMENTS
  CreateShortcut "$SMPROGRAMS\$(Title).lnk" "$INSTDIR\${WINDOW}"
  !insertmacro Associate .nnp project
  !insertmacro Associate .nnl lesson
  ${RefreshShellIcons}
SectionEnd

; Nothing here deletes a folder with its contents, so whatever the user saved in one stays.
Section Uninstall
  !insertmacro WaitUntilClosed "$INSTDIR\${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\playground.exe"
  !include /CHARSET=UTF8 "${WORK}/removal.nsh"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\${ENGLISH_TITLE}.lnk"
  Delete "$SMPROGRAMS\${CHINESE_TITLE}.lnk"
  !insertmacro Dissociate .nnp project
  !insertmacro Dissociate .nnl lesson
  DeleteRegKey HKCU "${ENTRY}"

  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /UPDATE $1
  ${If} ${Errors}
    DeleteRegKey HKCU "Software\${NAME}"
    ; The app's data folder holds only the user's work. A lock is left by a window that crashed.
    StrCpy $0 "$LOCALAPPDATA\${NAME}\${NAME}"
    Delete "$0\recovery\*.lock"
    RMDir "$0\recovery"
    RMDir "$0\lessons"
    RMDir "$0\my-lessons"
    RMDir $0
    RMDir "$LOCALAPPDATA\${NAME}"
  ${EndIf}
  ${un.RefreshShellIcons}
SectionEnd
