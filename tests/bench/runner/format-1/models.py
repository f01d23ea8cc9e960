from torch import nn


class Net(nn.Module):
    def __init__(self, image_shape, classes, *, name: str = "", dropout: float = 0.1):
        super().__init__()
        self.layers = nn.Sequential(nn.Flatten(), nn.Dropout(dropout), nn.Linear(64, classes))

    def forward(self, images):
        return self.layers(images)
