from benchmarks.drill_mutants import github_errors, is_trusted, mutants


def test_whatever_githubs_own_parser_rejects_is_never_trusted():
    workflows = mutants(3000, seed=2)
    errors = dict(zip(workflows, github_errors(workflows), strict=True))
    rejected = [text for text in workflows if errors[text]]
    assert 1000 < len(rejected) < 2800  # so the parser tells good from bad
    assert [errors[text] for text in rejected if is_trusted(text)] == []
