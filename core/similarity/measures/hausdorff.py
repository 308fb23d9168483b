"""The Hausdorff distance between the two sets of points, both ways."""

from dataclasses import replace

from .measure import position, squared_gap
from .same_ground import LargestGap


class Hausdorff(LargestGap):
    rule = replace(LargestGap.rule, name="hausdorff", describe=position, gap=squared_gap)
    same_ground = LargestGap
    reach = (0, 0)


MEASURE = Hausdorff
