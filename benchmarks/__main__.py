"""Print the tables of docs/performance.md. Name some benchmarks to run only those."""

import argparse
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks import browser, classroom, corners, decisions, fits, line, plane, site, transport, votes

BENCHMARKS = {
    "lp": line.against_the_lp,
    "dual": line.against_the_dense_dual,
    "convergence": line.convergence_curves,
    "transport": transport.rows,
    "fits": fits.rows,
    "plane": plane.against_the_dense_dual,
    "training": plane.against_pytorch,
    "decisions": decisions.rows,
    "radius": browser.radius_to_repaint,
    "sudden": browser.sudden_drag,
    "drag": browser.dragging,
    "openings": browser.first_openings,
    "controls": browser.every_control,
    "start": browser.start_up,
    "site": site.rows,
    "classroom": classroom.rows,
    "votes": votes.rows,
    "corners": corners.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark {min(unknown)}")
    for name in names:
        print(
            f"\n### {BENCHMARKS[name].__doc__}\n\n| Work | Ours, ms | Beside, ms | Beside ÷ ours |\n|---|--:|--:|--:|"
        )
        ratios = []
        with threadpool_limits(1):
            for label, ours, theirs in BENCHMARKS[name]():
                ratios.append(theirs / ours)
                print(
                    f"| {label} | {1e3 * ours:,.2f} | {1e3 * theirs:,.1f} | {ratios[-1]:,.2f} |", flush=True
                )
        print(f"\nLeast ratio {min(ratios):,.2f}; geometric mean {geometric_mean(ratios):,.2f}.")


main()
