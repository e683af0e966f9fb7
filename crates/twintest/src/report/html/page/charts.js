// The overview: bar charts whose bars are also filters.

/** @import { Entry } from './filter.js' */
import { counted, h, number, span } from './dom.js'
import { isInside, LEVELS } from './filter.js'

const MAX_BARS = 9
const ENOUGH_FOLDERS = 5

/**
 * Groups entries at the first depth that tells them apart, so `packages` is never the only bar.
 * @param {Entry[]} entries
 * @param {string} folder
 * @returns {Map<string, Entry[]>}
 */
export function byFolder(entries, folder) {
  const groupsAt = (/** @type {number} */ depth) => {
    const shorten = (/** @type {string} */ path) => path.split('/', depth).join('/')
    return groupBy(entries, ({ paths }) => paths.filter((path) => isInside(path, folder)).map(shorten))
  }
  const files = [...groupsAt(-1).keys()]
  const deepest = files.reduce((depth, path) => Math.max(depth, path.split('/').length), 1)
  for (let depth = folder.split('/').length + (folder ? 1 : 0); ; depth++) {
    const groups = groupsAt(depth)
    if (groups.size >= ENOUGH_FOLDERS || depth >= deepest) return groups
  }
}

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => string[]} keysOf
 * @returns {Map<string, Entry[]>}
 */
export function groupBy(entries, keysOf) {
  /** @type {Map<string, Entry[]>} */
  const groups = new Map()
  for (const entry of entries) {
    for (const key of new Set(keysOf(entry))) {
      const group = groups.get(key)
      if (group) group.push(entry)
      else groups.set(key, [entry])
    }
  }
  return groups
}

/**
 * @param {Map<string, Entry[]>} groups
 * @param {string} chosen
 * @param {(name: string) => void} choose
 * @returns {HTMLElement[]}
 */
export function barChart(groups, chosen, choose) {
  const sorted = [...groups].toSorted(([, a], [, b]) => b.length - a.length)
  const bars = sorted.slice(0, MAX_BARS).map(([name, entries]) => {
    const segments = LEVELS.map((level) => {
      const count = entries.filter((entry) => entry.level === level).length
      const segment = h('span', { className: level, title: `${number(count)} ${level}` })
      segment.style.width = `${(100 * count) / sorted[0][1].length}%`
      return count > 0 && segment
    })
    return h(
      'button',
      {
        type: 'button',
        name,
        title: name,
        ariaPressed: String(name === chosen),
        onclick: () => choose(name === chosen ? '' : name),
      },
      span('label', h('bdi', {}, name)),
      span('bar', segments),
      span('value', number(entries.length)),
    )
  })
  const rest = sorted.length - bars.length
  if (rest > 0) return [...bars, h('p', {}, `and ${counted(rest, 'other')}`)]
  return bars.length > 0 ? bars : [h('p', {}, 'Nothing to chart.')]
}
