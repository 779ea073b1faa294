import math


def mean(values):
    return sum(values) / <FILL>


def variance(values):
    center = mean(values)
    total = 0.0
    <FILL>
        total += (value - center) ** 2
    return total / len(values)


def standard_deviation(values):
    return math.sqrt(variance(values))
