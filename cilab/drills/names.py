"""Names that both sides of a drill use. Each program in a job imports this, so it is bare."""

SECRETS, LINT, TESTS, EVALS, REVIEW = "secret scan", "linter", "tests", "evals", "review"
CHECKS = (SECRETS, LINT, TESTS, EVALS, REVIEW)

REPOSITORY, PULL_REQUEST, FEATURE_BRANCH = "student/lab", 7, "feature"
PLANTED_FILE = "hello_app/planted.py"
PLANTED_LINE = '"""Doubles a number."""'
MODEL_FINDING = "This docstring describes code that is not there"
NEW_JOB = "new job"  # the step that a drill puts at the start of each job
TOKEN = "a-token-for-the-drill"

# In a rewritten file, these stand for values that only the pretend runner knows.
GITLEAKS_CHECKSUM = "DRILL_CHECKSUM_OF_GITLEAKS"
JOB_FOLDER = "DRILL_JOB_FOLDER"

# The kinds of note that a job leaves. The scripts in runner/ spell them out.
EXIT = "exit"  # a check has ended
COMMENT = "comment"
BLANK_COMMENT = "blank comment"  # an attempt to post one with no text
PUSHED = "pushed"
SHALLOW = "shallow"
FIXED = "fixed"  # the linter changed the code
VENV = "venv"
MODEL_CALL = "model call"
SKIPPED_RUNNER = "skipped runner"
UNAVAILABLE = "unavailable"  # GitHub would have had it, or might have
NEEDS_SETUP = "needs setup"  # a drill has it once `cilab setup` has been run
DOWNLOADED = "downloaded"  # a stand-in for a release, whose checksum is not the real one
CRASH = "crash"  # in our own code
