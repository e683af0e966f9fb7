// Compares the test files and titles that twintest finds with those of the project's own Vitest.
//
//   node tools/compare-with-vitest.js TWINTEST PROJECT [VITEST ARGUMENT...]
//
// PROJECT must be installed, and its code is run. Exits 1 if fewer than 99.5% of Vitest's titles
// match, or if twintest neither analyzes nor lists a file that Vitest runs.

import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import path from 'node:path'

const REQUIRED_SHARE = 0.995
const SHOWN = 25

/** @typedef {{ file: string, name: string }} Listed */
/** @typedef {{ type: string, path: string, registrationFile?: string, title: string, reason: string }} Line */

const [twintest, folder, ...vitestArguments] = process.argv.slice(2)
if (!twintest || !folder) {
  console.error('usage: compare-with-vitest.js TWINTEST PROJECT [VITEST ARGUMENT...]')
  process.exit(2)
}
const project = path.resolve(folder)

const theirFiles = new Set(vitestList('--filesOnly').map(({ file }) => relative(file)))
const theirTests = vitestList().map(({ file, name }) => label(file, name))
const records = twintestRecords(path.resolve(twintest))
const tests = records.filter(({ type }) => type === 'test')
const ourTests = new Set(tests.map((test) => label(test.registrationFile ?? test.path, test.title)))
const ourFiles = new Set(tests.map((test) => relative(test.registrationFile ?? test.path)))
const listed = new Set(records.filter(({ type }) => type === 'excluded-file').map((line) => relative(line.path)))

const unread = [...theirFiles].filter((file) => !ourFiles.has(file))
const missed = unread.filter((file) => !listed.has(file))
const unmatched = theirTests.filter((test) => !ourTests.has(test))
const matched = theirTests.length - unmatched.length

show('Files missed without a word', missed)
show('Files listed as left out', unread.filter((file) => listed.has(file)))
show('Files that this Vitest run does not have', [...ourFiles].filter((file) => !theirFiles.has(file)))
show('Titles that only Vitest has', unmatched)
const share = matched / theirTests.length
console.log(`${theirFiles.size - unread.length} of ${theirFiles.size} files read, ${missed.length} missed silently`)
console.log(`${matched} of ${theirTests.length} titles match (${(share * 100).toFixed(2)}%)`)
process.exitCode = missed.length === 0 && share >= REQUIRED_SHARE ? 0 : 1

/**
 * @param {string[]} flags
 * @returns {Listed[]}
 */
function vitestList(...flags) {
  const manifest = createRequire(path.join(project, 'package.json')).resolve('vitest/package.json')
  const { version } = JSON.parse(readFileSync(manifest, 'utf8'))
  // From version 5, `list` reads the files without running them unless it is told otherwise.
  const collect = parseInt(version) >= 5 ? ['--no-static-parse'] : []
  const scratch = mkdtempSync(path.join(tmpdir(), 'vitest-list-'))
  const output = path.join(scratch, 'list.json')
  try {
    writeFileSync(output, '')
    const vitest = path.join(path.dirname(manifest), 'vitest.mjs')
    const command = [vitest, 'list', ...vitestArguments, ...collect, ...flags, `--json=${output}`]
    spawnSync(process.execPath, command, { cwd: project, stdio: ['ignore', 2, 2] })
    const json = readFileSync(output, 'utf8')
    if (!json) throw new Error('`vitest list` failed; its own output is above')
    return JSON.parse(json)
  } finally {
    rmSync(scratch, { recursive: true })
  }
}

/**
 * @param {string} executable
 * @returns {Line[]}
 */
function twintestRecords(executable) {
  const flags = ['--reporters', 'jsonl', '--emit-test-fingerprints']
  const run = spawnSync(executable, flags, { cwd: project, encoding: 'utf8', maxBuffer: Infinity })
  if (run.status !== 0 && run.status !== 1) throw run.error ?? new Error(run.stderr)
  return run.stdout.trim().split('\n').map((line) => JSON.parse(line))
}

/** @param {string} file */
function relative(file) {
  return path.relative(project, path.resolve(project, file))
}

/**
 * @param {string} file
 * @param {string} title
 */
function label(file, title) {
  return `${relative(file)}: ${JSON.stringify(title)}`
}

/**
 * @param {string} heading
 * @param {string[]} items
 */
function show(heading, items) {
  if (items.length === 0) return
  console.log(`${heading} (${items.length}):`)
  for (const item of items.slice(0, SHOWN)) console.log(`  ${item}`)
  console.log()
}
