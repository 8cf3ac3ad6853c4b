"""The colours and dashes from which a learner chooses how charts draw it."""

from typing import NamedTuple

# After Okabe and Ito's colours for colour-blind readers: shifted to show on white and on black, and more.
BLUE, VERMILION, GREEN, PINK = "#1878c0", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY, BROWN, VIOLET = "#dc9500", "#4aa8e0", "#8c6d52", "#9467e0"
CRIMSON = "#c2185b"
SOLID, DASHED, DOTTED, DASH_DOT, LONG_DASH = (1, 0), (6, 3), (2, 2), (7, 2, 2, 2), (11, 3)


class Look(NamedTuple):
    """Dash and marker repeat what the colour says, for readers who cannot see it."""

    colour: str
    dash: tuple[int, ...]
    marker: str  # circle, square, diamond, plus, cross, bow, or a triangle: up, down, left or right

    def shaded(self, towards: int, dash: tuple[int, ...] | None) -> "Look":
        """The same hue with a hollow marker, a little lighter (towards 255) or darker (towards 0)."""
        shade = bytes(round(0.85 * each + 0.15 * towards) for each in bytes.fromhex(self.colour[1:]))
        return Look(f"#{shade.hex()}", dash or self.dash, f"hollow-{self.marker}")
