def longest(trials):
    return max(len(trial.output) for trial in trials)
