"""The Hessian view: curvature, sensitivity and gradient flow."""
