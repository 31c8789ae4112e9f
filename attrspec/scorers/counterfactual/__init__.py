"""`counterfactual_loss` and `counterfactual_output`, which remove sources and observe the model."""
