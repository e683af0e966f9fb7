// Draws the page from its data, and again whenever the filter changes.

/** @import { Page } from './data.js' */
/** @import { Filter } from './filter.js' */
import { barChart, byFolder, groupBy } from './charts.js'
import { byId, counted, fill, h, number, paged, span } from './dom.js'
import { addressOf, filterFromAddress, indexFindings, LEVELS, select } from './filter.js'
import { findingCard } from './finding.js'
import { leftOut } from './left-out.js'

const FIRST_FINDINGS = 50
const OPEN_FINDINGS = 3

/** @type {Page} */
const report = JSON.parse(byId('data').textContent)
const all = indexFindings(report)
const searchBox = /** @type {HTMLInputElement} */ (byId('search'))
let current = filterFromAddress(all)

drawHeader()
fill(byId('left-out'), leftOut(report))
drawFindings()

searchBox.addEventListener('input', () => update({ search: searchBox.value }))
byId('show-findings').addEventListener('click', () => update({ section: '' }))
byId('show-left-out').addEventListener('click', () => update({ section: 'left-out' }))
byId('theme').addEventListener('click', switchTheme)
addEventListener('hashchange', () => update(filterFromAddress(all)))
addEventListener('keydown', onKey)

function drawHeader() {
  const { project, passed, gate, tests, files, unresolved, suppressed } = report
  document.title = `${project} · twintest`
  fill(byId('project'), project)
  fill(byId('version'), `twintest ${report.version}`)
  fill(byId('gate'), span(passed ? 'badge passed' : 'badge error', passed ? 'passed' : 'failed'), gate)

  const levels = groupBy(all, ({ level }) => [level])
  // Rounded down, so that 100% means every test.
  const compared = tests > 0 ? `${Math.floor((1000 * (tests - unresolved)) / tests) / 10}%` : '–'
  const figures = [
    ['Errors', number(levels.get('error')?.length ?? 0)],
    ['Warnings', number(levels.get('warning')?.length ?? 0)],
    ['Suppressed', number(suppressed)],
    ['Test files', number(files)],
    ['Tests', number(tests)],
    ['Compared', compared],
  ]
  const tiles = figures.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)))
  fill(byId('figures'), tiles)
  const gaps = report.causes.reduce((sum, cause) => sum + cause.tests + cause.files, 0)
  byId('show-findings').append(span('value', number(all.length)))
  byId('show-left-out').append(span('value', number(gaps)))
}

/** @param {Partial<Filter>} change */
function update(change) {
  const focused = document.activeElement
  current = { ...current, ...change }
  history.replaceState(null, '', addressOf(current))
  drawFindings()
  // The control that was used may have been drawn anew, or be gone.
  if (focused instanceof HTMLButtonElement && !focused.isConnected) {
    const successor = document.getElementsByName(focused.name)[0] ?? byId('show-findings')
    successor.focus({ preventScroll: true })
  }
}

function drawFindings() {
  const active = current.section === 'left-out' ? 'left-out' : 'findings'
  for (const section of ['findings', 'left-out']) {
    byId(section).hidden = section !== active
    byId(`show-${section}`).ariaPressed = String(section === active)
  }
  if (searchBox.value !== current.search) searchBox.value = current.search

  // Each control counts what the other filters let through, so it shows what choosing it would give.
  const found = select(all, { ...current, rule: '', hide: [] })
  const ofAnyRule = select(found, { ...current, search: '', rule: '' })
  const ofAnyLevel = select(found, { ...current, search: '', hide: [] })
  const shown = select(ofAnyLevel, { ...current, search: '' })

  const rules = groupBy(ofAnyRule, ({ finding }) => [finding.rule])
  fill(byId('by-rule'), barChart(rules, current.rule, (rule) => update({ rule })))
  const folders = byFolder(shown, current.folder)
  fill(byId('by-folder'), barChart(folders, current.folder, (folder) => update({ folder })))
  const levels = groupBy(ofAnyLevel, ({ level }) => [level])
  const present = LEVELS.filter((level) => all.some((entry) => entry.level === level))
  fill(byId('levels'), present.map((level) => levelToggle(level, levels.get(level)?.length ?? 0)))

  const hidden = ofAnyLevel.length - shown.length
  fill(byId('count'), `${number(shown.length)} of ${counted(all.length, 'finding')}`)
  fill(
    byId('filters'),
    current.rule && chip(`Rule: ${current.rule} ×`, { rule: '' }),
    current.folder && chip(`In: ${current.folder} ×`, { folder: '' }),
    hidden > 0 && chip(`Show ${number(hidden)} hidden`, { hide: [] }),
  )
  const cards = paged(shown, FIRST_FINDINGS, (entry, rank) => findingCard(report, entry, rank < OPEN_FINDINGS))
  const nothing = all.length > 0 ? 'No finding matches.' : 'No duplicates were found.'
  fill(byId('list'), shown.length > 0 ? cards : h('p', { className: 'card empty' }, nothing))
  byId('charts').hidden = byId('toolbar').hidden = byId('status').hidden = all.length === 0
}

/**
 * @param {string} level
 * @param {number} count
 * @returns {HTMLElement}
 */
function levelToggle(level, count) {
  const on = !current.hide.includes(level)
  const hide = on ? [...current.hide, level] : current.hide.filter((other) => other !== level)
  return h(
    'button',
    { type: 'button', name: `level ${level}`, ariaPressed: String(on), onclick: () => update({ hide }) },
    span(`dot ${level}`),
    level,
    span('value', number(count)),
  )
}

/**
 * @param {string} label
 * @param {Partial<Filter>} change
 * @returns {HTMLElement}
 */
function chip(label, change) {
  return h('button', { type: 'button', onclick: () => update(change) }, label)
}

function switchTheme() {
  const { style } = document.documentElement
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'
  style.colorScheme = (style.colorScheme || system) === 'dark' ? 'light' : 'dark'
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return
  const typing = event.target === searchBox
  if (typing ? event.key === 'Enter' : event.key === 'j') moveFocus(1)
  else if (!typing && event.key === 'k') moveFocus(-1)
  else if (!typing && event.key === '/') {
    if (current.section) update({ section: '' })
    searchBox.select()
    searchBox.focus()
  } else return
  event.preventDefault()
}

/** @param {number} step */
function moveFocus(step) {
  const stops = [...document.querySelectorAll('main > :not([hidden]) :is(details, #list > * > .more)')]
  const next = stops[stops.findIndex((stop) => stop.contains(document.activeElement)) + step]
  const control = next?.querySelector('summary') ?? next
  if (control instanceof HTMLElement) control.focus()
}
