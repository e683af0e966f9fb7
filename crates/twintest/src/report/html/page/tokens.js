// Splits code into coloured tokens, and finds those in which two pieces of code differ.
//
// This is for the eye alone. No verdict rests on it, and joined again the tokens are the code.

/** @typedef {{ text: string, kind: string, differs: boolean }} Token */

const KINDS = Object.entries({
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  string: /'(?:\\[^]|[^\\'\n])*'|"(?:\\[^]|[^\\"\n])*"|`(?:\\[^]|[^\\`])*`/,
  regex: /(?<=[(,=:[] ?)\/(?:\\.|\[(?:\\.|[^\\\]\n])*\]|[^\\/[\n])+\/[a-z]*/,
  literal: /\d[\w.]*|(?:true|false|null|undefined|NaN|Infinity)(?![\w$])/,
  keyword:
    /(?<!\w\.)(?:as|async|await|break|case|catch|class|const|continue|delete|do|else|extends|finally|for|function|if|import|in|instanceof|let|new|of|return|satisfies|static|super|switch|this|throw|try|typeof|using|var|void|while|yield)(?![\w$])/,
  call: /[\p{ID_Continue}$]+(?=\()/u,
  plain: /[\p{ID_Continue}$]+|\s+|[^]/u,
})
const LEXEME = new RegExp(KINDS.map(([, pattern]) => `(${pattern.source})`).join('|'), 'gu')
const WORD = /[\p{ID_Continue}$]+|\n|[^\S\n]+|[^]/gu

/** Past this many pairs of tokens, all between the first and last difference is marked. */
const MAX_PAIRS = 16_000_000

/**
 * Strings and comments are split into words, so that a title shows which of its words differ.
 * @param {string} code
 * @returns {Token[]}
 */
export function tokenize(code) {
  return [...code.matchAll(LEXEME)].flatMap(([lexeme, ...groups]) => {
    const [kind] = KINDS[groups.findIndex((group) => group !== undefined)]
    const words = kind === 'literal' ? [lexeme] : (lexeme.match(WORD) ?? [])
    return words.map((text) => ({ text, kind, differs: false }))
  })
}

/**
 * Sets `differs` on each token outside a longest common subsequence. Layout is passed over.
 * @param {Token[]} leftTokens
 * @param {Token[]} rightTokens
 */
export function markDifferences(leftTokens, rightTokens) {
  const [left, right] = withoutCommonEnds(leftTokens.filter(isContent), rightTokens.filter(isContent))
  for (const token of [...left, ...right]) token.differs = true
  if (left.length * right.length > MAX_PAIRS) return

  // common[i][j] is the length of the longest common subsequence from left[i] and right[j] on.
  const common = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1))
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const same = left[i].text === right[j].text
      common[i][j] = same ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1])
    }
  }
  for (let i = 0, j = 0; i < left.length && j < right.length; ) {
    if (left[i].text === right[j].text) left[i++].differs = right[j++].differs = false
    else if (common[i + 1][j] >= common[i][j + 1]) i++
    else j++
  }
}

/**
 * @param {Token} token
 * @returns {boolean}
 */
function isContent({ text, kind }) {
  return text.trim() !== '' || kind === 'string' || kind === 'regex'
}

/**
 * @param {Token[]} left
 * @param {Token[]} right
 * @returns {Token[][]}
 */
function withoutCommonEnds(left, right) {
  const shorter = Math.min(left.length, right.length)
  let [head, tail] = [0, 0]
  while (head < shorter && left[head].text === right[head].text) head++
  while (head + tail < shorter && left.at(-1 - tail)?.text === right.at(-1 - tail)?.text) tail++
  return [left, right].map((tokens) => tokens.slice(head, tokens.length - tail))
}
