"""The table that a batch ends with."""

from collections.abc import Sequence

from foveate.batch.task import Outcome

_LISTED = 20  # files named in the table; each was also named as it came


def remark(outcome: Outcome) -> str | None:
    """What there is to say about a file, if anything."""
    parts = [f"{outcome.status}: {outcome.reason}"] if outcome.reason else []
    if outcome.damaged:
        parts.append(f"damaged packets skipped: {outcome.damaged}")
    return f"{outcome.name}: {'; '.join(parts)}" if parts else None


def table(outcomes: Sequence[Outcome], total: int, seconds: float) -> str:
    rows: list[tuple[str, object, object]] = [("", "files", "frames")]
    for status in ("done", "skipped", "ended early", "failed"):
        if frames := [outcome.frames for outcome in outcomes if outcome.status == status]:
            rows.append((status, len(frames), sum(frames) or ""))
    if left := total - len(outcomes):
        rows.append(("not done", left, ""))
    rows.append(("total", total, sum(outcome.frames for outcome in outcomes)))
    lines = [f"{status:<12}{files:>8}{frames:>12}".rstrip() for status, files, frames in rows]
    lines[-1] += f"   in {seconds:.1f} s"

    remarks = sorted(filter(None, map(remark, outcomes)))
    if len(remarks) > _LISTED:
        remarks[_LISTED:] = [f"...and {len(remarks) - _LISTED} more, on standard error"]
    return "\n".join([*lines, "", *remarks]).rstrip()
