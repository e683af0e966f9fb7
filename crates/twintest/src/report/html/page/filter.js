// Which findings are shown. The filter lives in the address, so a view can be linked to.

/** @import { Finding, Page } from './data.js' */

/** @typedef {{ search: string, rule: string, folder: string, hide: string[], section: string }} Filter */
/** @typedef {{ finding: Finding, level: string, paths: string[], text: string }} Entry */

export const LEVELS = ['error', 'warning', 'minor', 'baselined']

/** As in the terminal, a longer report starts with its minor findings folded away. */
const SHORT_REPORT = 20

/**
 * @param {Page} page
 * @returns {Entry[]}
 */
export function indexFindings({ findings, snippets }) {
  return findings.map((finding) => {
    const { participants, rule, verdict, fingerprint, message } = finding
    const quoted = [...new Set(participants.map(({ snippet }) => snippets[snippet]))]
    const paths = [...new Set(participants.map((it) => it.registrar ?? snippets[it.snippet].path))]
    const words = [rule, verdict, fingerprint, message, paths, participants.map(({ title }) => title)]
    const code = quoted.map((snippet) => `${snippet.path}:${snippet.line}\n${snippet.code}`)
    const level = finding.baselined ? 'baselined' : finding.minor ? 'minor' : finding.severity
    return { finding, level, paths, text: [...words, code].flat().join('\n').toLowerCase() }
  })
}

/**
 * @param {Entry[]} entries
 * @param {Filter} filter
 * @returns {Entry[]}
 */
export function select(entries, { search, rule, folder, hide }) {
  const words = search.toLowerCase().split(/\s+/)
  return entries.filter(
    ({ finding, level, paths, text }) =>
      !hide.includes(level) &&
      (!rule || finding.rule === rule) &&
      paths.some((path) => isInside(path, folder)) &&
      words.every((word) => text.includes(word)),
  )
}

/**
 * @param {string} path
 * @param {string} folder A folder, a file, or nothing for the whole project.
 * @returns {boolean}
 */
export function isInside(path, folder) {
  return !folder || `${path}/`.startsWith(`${folder}/`)
}

/**
 * @param {Entry[]} entries
 * @returns {Filter}
 */
export function filterFromAddress(entries) {
  const address = new URLSearchParams(location.hash.slice(1))
  const foldMinor = entries.length > SHORT_REPORT && entries.some(({ level }) => level !== 'minor')
  return {
    search: address.get('search') ?? '',
    rule: address.get('rule') ?? '',
    folder: address.get('folder') ?? '',
    hide: (address.get('hide') ?? (foldMinor ? 'minor' : '')).split(',').filter(Boolean),
    section: address.get('section') ?? '',
  }
}

/**
 * @param {Partial<Filter>} filter
 * @returns {string}
 */
export function addressOf({ hide = [], ...rest }) {
  const set = Object.entries(rest).filter(([, value]) => value)
  return `#${new URLSearchParams([...set, ['hide', hide.join(',')]]).toString()}`
}
