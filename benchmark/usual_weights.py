"""The usual weights of the cues, from scenes synthesised round the teaching pictures of some SETs.

No frame and no label of a set is read.
"""

import click
import numpy as np

from spor_ros.resources import limit_threads
from spor_ros.rigid.fit.fitting import rehearse
from spor_ros.rigid.fit.weights import fit_weights
from spor_ros.rigid.search.cues import CUES

from .sets import LabelledSet

SCENES = 300  # for each object


@click.command(help=__doc__)
@click.argument("sets", metavar="SET...", nargs=-1, required=True, type=LabelledSet)
def main(sets):
    limit_threads(1)
    rehearsals = [rehearse(each.views(name), False, SCENES)[1:] for each in sets for name in each.pictures]
    cues, true_overlaps = map(np.hstack, zip(*rehearsals))
    for cue, weight in zip(CUES, fit_weights(cues, true_overlaps, trust=1)):
        click.echo(f"{weight:5.1f}  {cue.name}")


main()
