"""The ResNet-attention mode classifier and its training."""
