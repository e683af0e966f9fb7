// One finding: a summary that opens to the advice, the participants and their code.

/** @import { Finding, Page, Participant, Table } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { Entry } from './filter.js' */
import { sideBySide } from './code.js'
import { counted, disclosure, fill, h, paged, prose, span } from './dom.js'
import { addressOf } from './filter.js'

/**
 * @param {Page} page
 * @param {Entry} entry
 * @param {boolean} open
 * @returns {HTMLElement}
 */
export function findingCard(page, { finding, level }, open) {
  const summary = [
    span(`badge ${level}`, level),
    span('message', finding.message),
    span('where', span('rule', finding.rule), span('place', placeOf(page, finding.participants[0]))),
  ]
  return disclosure(summary, () => findingBody(page, finding), open)
}

/**
 * @param {Page} page
 * @param {Finding} finding
 * @returns {Child[]}
 */
function findingBody(page, finding) {
  const { participants, table, fix, fingerprint } = finding
  const panes = h('div', { className: 'panes' })
  const compare = (/** @type {Participant} */ other) => {
    fill(panes, sideBySide(page.snippets[participants[0].snippet], page.snippets[other.snippet]))
  }
  compare(participants[1])

  const name = `finding-${page.findings.indexOf(finding)}`
  const rows = paged(participants, 8, (participant, index) => {
    const onchange = () => compare(participant)
    const choice = h('input', { type: 'radio', name, checked: index === 1, onchange })
    return h(
      'label',
      { className: 'participant' },
      index > 0 && participants.length > 2 ? choice : span(index ? 'dot right' : 'dot left'),
      span('title', participant.title, participant.inert && span('badge minor', 'skipped')),
      span('place', placeOf(page, participant), participant.registrar && ` from ${participant.registrar}`),
    )
  })
  const command = fix?.safe ? '--fix' : '--fix --unsafe-fixes'
  return [
    h('p', { className: 'advice' }, h('b', {}, 'What to do: '), finding.action),
    Object.assign(rows, { role: 'group', ariaLabel: 'The code to compare with the first' }),
    panes,
    table && tablePreview(table, participants),
    fix && h('p', {}, prose(`\`twintest ${command}${finding.minor ? ' --all' : ''}\`: `), fix.description),
    h(
      'p',
      { className: 'about' },
      span('', h('b', {}, `${finding.verdict}. `), prose(page.rules[finding.rule])),
      h('a', { href: addressOf({ search: fingerprint }) }, 'Link to this finding'),
    ),
  ]
}

/**
 * @param {Table} table
 * @param {Participant[]} participants
 * @returns {HTMLElement}
 */
function tablePreview({ first, columns, rows, linesSaved }, participants) {
  const saving = linesSaved > 0 ? `, which saves ${counted(linesSaved, 'line')}` : ''
  const row = (/** @type {string[]} */ cells, /** @type {number} */ index) => {
    const title = h('th', { scope: 'row' }, participants[first + index].title.split(' > ').slice(-1))
    return h('tr', {}, title, cells.map((cell) => h('td', {}, cell)))
  }
  return h(
    'table',
    {},
    h('caption', {}, `${counted(rows.length, 'test')} as one table${saving}`),
    h('thead', {}, h('tr', {}, ['title', ...columns].map((name) => h('th', { scope: 'col' }, name)))),
    h('tbody', {}, rows.map(row)),
  )
}

/**
 * @param {Page} page
 * @param {Participant} participant
 * @returns {string}
 */
function placeOf(page, participant) {
  const { path, line } = page.snippets[participant.snippet]
  return `${path}:${line}`
}
