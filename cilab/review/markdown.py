"""A review as Markdown, in which the model's words are only words."""

from cilab.escaping import markdown_code, markdown_text, plural
from cilab.review.verifying import Review, ReviewFinding

HEADING = "## AI review"


def review_markdown(review: Review) -> str:
    verified = [_verified(one) for one in review.findings if one.verified]
    unverified = [_unverified(one) for one in review.findings if not one.verified]
    sections = {
        "": verified,
        "### Unverified\n\nThe lines that these quote could not be found in the diff.": unverified,
        "### The model also said": [f"- {_in_full(remark)}" for remark in review.remarks],
        "### Could not be read": [f"- {markdown_code(path)}" for path in review.unread],
        "### Not reviewed": [f"- {markdown_code(path)}: {why}" for path, why in review.skipped],
    }
    blocks = [HEADING, _headline(review)]
    for heading, items in sections.items():
        if items:
            blocks += [heading, "\n".join(items)]
    return "\n\n".join(block for block in blocks if block)


def _headline(review: Review) -> str:
    files = plural(len(review.reviewed), "file")
    sentences = []
    if review.gaps:
        sentences += ["**This review is incomplete.**", *review.gaps]
    if review.findings:
        sentences.append(f"{plural(len(review.findings), 'finding')} in the {files} reviewed.")
    elif not review.gaps and review.reviewed:
        sentences.append(f"No findings in the {files} reviewed.")
    elif not review.gaps:
        sentences.append("Nothing reviewed: no file in this diff has lines for a reviewer to read.")
    if review.reviewed and review.skipped:
        sentences.append(f"Not reviewed: {plural(len(review.skipped), 'file')}, listed below.")
    return " ".join(sentences)


def failure_markdown(reason: str) -> str:
    return f"{HEADING}\n\n**The review failed, so this change has not been reviewed.**\n\n{markdown_text(reason)}"


def _verified(finding: ReviewFinding) -> str:
    place = markdown_code(f"{finding.file}:{finding.line}")
    if finding.removed:
        place += " (removed)"
    return f"- {place} {markdown_code(finding.quote)}\\\n  {_in_full(finding.problem)}"


def _unverified(finding: ReviewFinding) -> str:
    claimed = _in_full(f'{finding.file}, line {finding.line}: "{finding.quote}"')
    return f"- {claimed}\\\n  {_in_full(finding.problem)}"


def _in_full(words: str) -> str:
    return markdown_text(words, limit=len(words))
