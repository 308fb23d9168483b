"""The experiments of the SDTW paper and of the cleaning paper. Plots go to build/papers."""

from .papers import cleaning, errors, noise, queries

EXPERIMENTS = (errors.measures, errors.omega, noise.main, queries.main, cleaning.main)


def main():
    for experiment in EXPERIMENTS:
        print(f"## {experiment.__doc__}\n", flush=True)
        experiment()
