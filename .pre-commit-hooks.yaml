- id: twintest
  name: twintest
  description: Finds duplicate tests among the staged files
  entry: twintest check
  language: system
  files: \.[cm]?[jt]sx?$
  # One process must see all the files, to find a copy across two of them.
  require_serial: true
