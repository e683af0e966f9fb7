// The JSON that `../data.rs` writes into the page.

export interface Page {
  project: string
  version: string
  passed: boolean
  gate: string
  tests: number
  files: number
  unresolved: number
  suppressed: number
  withheld: number
  stale: number
  /** The summary of each rule. */
  rules: Record<string, string>
  findings: Finding[]
  snippets: Snippet[]
  causes: Cause[]
}

export interface Finding {
  rule: string
  severity: 'error' | 'warning'
  verdict: string
  minor: boolean
  baselined: boolean
  fingerprint: string
  message: string
  action: string
  participants: Participant[]
  table: Table | null
  fix: { safe: boolean; description: string } | null
}

export interface Participant {
  title: string
  inert: boolean
  snippet: number
  registrar: string | null
}

export interface Table {
  first: number
  columns: string[]
  rows: string[][]
  linesSaved: number
}

export interface Snippet {
  path: string
  line: number
  endLine: number
  code: string
  cut: boolean
}

export interface Cause {
  code: string
  why: string
  help: string
  tests: number
  files: number
  places: Place[]
}

export interface Place {
  path: string
  at: [path: string, line: number] | null
  detail: string
  tests: number
}
