"""The pretrained network of the shipped fusion model. `evaluation/pretraining` trains it."""
