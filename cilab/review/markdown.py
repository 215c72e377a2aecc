"""A review as Markdown, in which the model's words are only words."""

from cilab.escaping import markdown_code, markdown_text, plural
from cilab.review.verifying import Finding, Review

HEADING = "## AI review"


def review_markdown(review: Review) -> str:
    verified = [finding for finding in review.findings if finding.verified]
    unverified = [finding for finding in review.findings if not finding.verified]
    files = plural(len(review.reviewed), "file")
    if not review.reviewed:
        headline = "Nothing reviewed: no file in this diff has lines for a reviewer to read."
    elif review.findings:
        headline = f"{plural(len(review.findings), 'finding')} in the {files} reviewed."
    else:
        headline = f"No findings in the {files} reviewed."
    if review.reviewed and review.skipped:
        headline += f" Not reviewed: {plural(len(review.skipped), 'file')}, listed below."

    lines = [HEADING, "", headline]
    if verified:
        lines += ["", *map(_verified, verified)]
    if unverified:
        lines += [
            "",
            "### Unverified",
            "",
            "The lines that these quote could not be found in the diff.",
            "",
        ]
        lines += map(_unverified, unverified)
    if review.skipped:
        lines += ["", "### Not reviewed", ""]
        lines += [f"- {markdown_code(path)}: {why}" for path, why in review.skipped]
    return "\n".join(lines)


def failure_markdown(reason: str) -> str:
    return f"{HEADING}\n\n**The review failed, so this change has not been reviewed.**\n\n{markdown_text(reason)}"


def _verified(finding: Finding) -> str:
    place = markdown_code(f"{finding.file}:{finding.line}") + " (removed)" * finding.removed
    return f"- {place} {markdown_code(finding.quote)}\\\n  {markdown_text(finding.problem)}"


def _unverified(finding: Finding) -> str:
    claimed = markdown_text(f'{finding.file}, line {finding.line}: "{finding.quote}"', 400)
    return f"- {claimed}\\\n  {markdown_text(finding.problem)}"
