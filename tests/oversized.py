"""A teacher's section in which every picture, table and formula is too large for the sheet."""

import numpy as np
from PIL import Image
from support import write

COLUMNS = 24
PICTURES = {"wide.png": (3000, 600), "tall.png": (500, 4000)}  # pixels
SUM = " + ".join(rf"\frac{{a_{{{n}}}}}{{2}} x_{{{n}}}" for n in range(24))
SECTION = f"""
# Grands objets

![Une image large.](wide.png)

![Une image haute.](tall.png)

<p><img src="wide.png" width="3000" height="600" alt="Avec sa taille">
<img src="plain.svg" alt="Sans viewBox"></p>

<svg width="1500" height="200" role="img"><title>En ligne</title><rect x="1300" width="200" height="200"/></svg>

| Nom |{"".join(f" Mesure{n} |" for n in range(COLUMNS))}
| - |{" - |" * COLUMNS}
| un |{"".join(f" 10{n:02},25 |" for n in range(COLUMNS))}
| deux |{" 2 |" * COLUMNS}

Table: Un tableau large.

<table><tr><td colspan="2">{"z" * 150}</td></tr><tr><td>{"des mots " * 40}</td><td>fin</td></tr></table>

$$y = {SUM}$$

Dans une phrase, ${SUM}$, puis $y = {" + ".join(f"b_{{{n}}} x_{{{n}}}" for n in range(24))}$.
"""


def write_oversized_section(folder):
    """The pictures are a black frame on a transparent ground, which a dark theme would hide."""
    write(folder / "sections/large.md", SECTION)
    for name, (width, height) in PICTURES.items():
        pixels = np.zeros((height, width, 4), dtype=np.uint8)
        pixels[..., 3] = 255
        pixels[40:-40, 40:-40, 3] = 0
        Image.fromarray(pixels).save(folder / name)
    shape = '<rect x="20" y="20" width="1960" height="260" fill="none" stroke="black" stroke-width="40"/>'
    write(folder / "plain.svg", f'<svg xmlns="http://www.w3.org/2000/svg" width="2000" height="300">{shape}</svg>')
    return folder
