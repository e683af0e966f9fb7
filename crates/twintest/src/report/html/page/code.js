// Two participants' code, side by side.

/** @import { Snippet } from './data.js' */
/** @import { Token } from './tokens.js' */
import { h, span } from './dom.js'
import { markDifferences, tokenize } from './tokens.js'

/**
 * The rows of a table and the turns of a loop share their code, which is then shown once.
 * @param {Snippet} left
 * @param {Snippet} right
 * @returns {HTMLElement[]}
 */
export function sideBySide(left, right) {
  if (left === right) return [pane(left, tokenize(left.code))]
  const [leftTokens, rightTokens] = [tokenize(left.code), tokenize(right.code)]
  markDifferences(leftTokens, rightTokens)
  return [pane(left, leftTokens), pane(right, rightTokens)]
}

/**
 * @param {Snippet} snippet
 * @param {Token[]} tokens
 * @returns {HTMLElement}
 */
function pane({ path, line, endLine, cut }, tokens) {
  /** @type {Token[][]} */
  const lines = [[]]
  for (const token of tokens) {
    if (token.text === '\n') lines.push([])
    else lines[lines.length - 1].push(token)
  }
  const code = h('div', { className: 'code' }, lines.map(codeLine))
  code.style.counterReset = `line ${line - 1}`
  code.style.setProperty('--digits', `${String(endLine).length}ch`)
  return h(
    'figure',
    {},
    h('figcaption', { className: 'place' }, `${path}:${line}`),
    code,
    cut && h('p', { className: 'cut' }, `The code goes on to line ${endLine}.`),
  )
}

/**
 * @param {Token[]} tokens
 * @returns {HTMLElement}
 */
function codeLine(tokens) {
  const pieces = tokens.map(({ text, kind, differs }) => {
    return differs || kind !== 'plain' ? h(differs ? 'mark' : 'span', { className: kind }, text) : text
  })
  const line = h('div', { className: tokens.some((token) => token.differs) ? 'changed' : '' }, span('', pieces))
  const indent = tokens[0]?.text.trim() === '' ? tokens[0].text.replaceAll('\t', '  ').length : 0
  line.style.setProperty('--hang', `min(${indent + 4}ch, 12vw)`)
  return line
}
