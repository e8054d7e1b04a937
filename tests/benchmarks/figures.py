"""How a benchmark reports: each figure is a row of its table in docs/performance.md."""

from statistics import quantiles

HEAD = "| | Measured | Target |\n| --- | --- | --- |"

missed = []


def figure(name, value, unit="", *, most=None, least=None):
    is_met = (most is None or value <= most) and (least is None or value >= least)
    bounds = {"at most": most, "at least": least}
    target = ", ".join(f"{words} {bound:,g}" for words, bound in bounds.items() if bound is not None)
    if not is_met:
        missed.append(name)
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    print(f"| {name} | {f'{number} {unit}'.strip()} | {target}{'' if is_met else ': MISSED'} |", flush=True)


def p95(values):
    return quantiles(values, n=20)[-1]
