# shellcheck shell=sh
# What the scripts share. They are the parts that every drill needs, and sh starts much faster
# than Python. job.py has the same functions for the rest.

note() { printf '%s\t%s\t%s\n' "$1" "$DRILL_STEP" "$2" >>"$DRILL_FOLDER/notes"; }

fail() {
  echo "$1" >&2
  exit 1
}

cannot_give() {
  note unavailable "$1, which a drill cannot give. $2"
  fail "A drill cannot give $1."
}

# may SCOPE LEVEL: does the job's token have this permission?
may() {
  read -r granted <"$DRILL_FOLDER/job/permissions"
  case " $granted " in
    *" $1:$2 "* | *" $1:write "*) return 0 ;;
    *) return 1 ;;
  esac
}

# watch CHECK NAME PROGRAM ARGUMENT...: runs a check, and notes how it ends.
watch() {
  check=$1 name=$2 program=$3
  shift 3
  note "$check" "$$ $name $*"
  if [ "$check" = "$DRILL_PLAIN_CHECK" ] && [ "${DRILL_UNDER_TEST#*"$check"}" = "$DRILL_UNDER_TEST" ]; then
    true # see plain_check_in, in shortcuts.py
  else
    "$program" "$@"
  fi
  code=$?
  note exit "$$ $code"
  return $code
}
