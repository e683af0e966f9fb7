// What was not compared, and why.

/** @import { Cause, Page, Place } from './data.js' */
/** @import { Child } from './dom.js' */
import { counted, disclosure, h, number, paged, prose, span } from './dom.js'

/**
 * @param {Page} page
 * @returns {Child[]}
 */
export function leftOut({ causes, suppressed, withheld, stale }) {
  const notes = [
    causes.length > 0
      ? 'These were not compared, so a duplicate among them would go unreported.'
      : 'Every test was compared.',
    suppressed > 0 && `Disable comments took ${counted(suppressed, 'participant')} out of findings.`,
    withheld > 0 && `\`--changed-since\` withheld ${counted(withheld, 'finding')} in unchanged files.`,
    stale > 0 && `Baseline entries that no finding needs any more: ${number(stale)}.`,
  ]
  return [h('p', {}, prose(notes.filter(Boolean).join(' '))), ...causes.map(causeCard)]
}

/**
 * @param {Cause} cause
 * @param {number} rank
 * @returns {HTMLElement}
 */
function causeCard({ code, why, help, tests, files, places }, rank) {
  const amounts = [tests > 0 && counted(tests, 'test'), files > 0 && counted(files, 'file')]
  const summary = [
    span('badge minor', amounts.filter(Boolean).join(', ')),
    span('message', prose(why)),
    span('where', span('rule', code)),
  ]
  const body = () => [
    h('p', { className: 'advice' }, h('b', {}, 'What to do: '), prose(help)),
    paged(places, 20, placeRow),
  ]
  return disclosure(summary, body, rank === 0)
}

/**
 * @param {Place} place
 * @returns {HTMLElement}
 */
function placeRow({ path, at, detail, tests }) {
  const where = !at ? path : at[0] === path ? at.join(':') : `${path}, because of ${at.join(':')}`
  return h(
    'div',
    { className: 'exclusion' },
    span('value', tests > 0 ? counted(tests, 'test') : 'file'),
    span('', span('place', where), detail && ` ${detail}`),
  )
}
