"""The logistic model, and Fisher's and PCA's axes."""
