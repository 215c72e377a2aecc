# No routine version updates: in a class, each would be a pull request for every student.
# Security alerts still work, once they are on in the repo's settings.
version: 2
updates:
  - package-ecosystem: pip
    directory: /
    schedule:
      interval: monthly
    cooldown:
      default-days: 7
    open-pull-requests-limit: 0
    groups:
      security:
        applies-to: security-updates
        patterns: ["*"]
