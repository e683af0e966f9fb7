import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { markDifferences, tokenize } from '../crates/twintest/src/report/html/page/tokens.js'
import { binary, example, folderWith } from './support.js'

const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim()
const browser = await chromium.launch({ executablePath })

/** @type {string[]} What no report may do: throw, log, open a dialog or load anything. */
const surprises = []

after(async () => {
  await browser.close()
  assert.deepEqual(surprises, [])
})

/**
 * @param {string} project
 * @returns {Promise<import('playwright-core').Page>}
 */
async function openReport(project) {
  const stem = path.join(folderWith({}), 'report')
  execFileSync(binary, [project, '--reporters=html', '--threshold=100', '--output', stem])
  const address = pathToFileURL(`${stem}.html`).href
  const page = await browser.newPage()
  page.on('pageerror', (error) => surprises.push(error.message))
  page.on('console', (message) => surprises.push(message.text()))
  page.on('dialog', (dialog) => surprises.push(dialog.message()))
  page.on('request', (request) => request.url().startsWith(address) || surprises.push(request.url()))
  await page.goto(address)
  return page
}

/**
 * @param {string} title
 * @param {string} subject
 * @returns {string}
 */
function twins(title, subject) {
  const pair = [1, 2].map((copy) => `test(${JSON.stringify(`${title} ${copy}`)}, () => { expect(${subject}).toBe(1) })`)
  return `${pair.join('\n')}\n`
}

const IMPORTS = "import { expect, test } from 'vitest'\n"

test('the words and code that differ are marked', async () => {
  const page = await openReport(example)
  await page.getByRole('searchbox').fill('does not hold')
  const [left, right] = await page.locator('figure').all()
  assert.equal(await left.locator('figcaption').innerText(), 'src/cart.test.ts:21')
  assert.deepEqual(await left.locator('mark').allTextContents(), ['holds', 'pen', 'pen'])
  assert.deepEqual(await right.locator('mark').allTextContents(), ['does', ' ', 'not', ' ', 'hold', 'item', 'item'])
})

test('charts and toggles filter, and the address keeps the filter', async () => {
  const page = await openReport(example)
  const rules = () => page.locator('#list .rule').allInnerTexts()
  await page.locator('#levels').getByRole('button', { name: 'error' }).click()
  await page.locator('#by-folder').getByRole('button', { name: 'src/price.test.ts' }).click()
  await page.locator('#by-rule').getByRole('button', { name: 'parameterization-candidate' }).click()
  await page.reload()
  assert.deepEqual(await rules(), ['parameterization-candidate'])
  assert.equal(await page.locator('tbody tr').count(), 4)

  await page.getByRole('radio').last().check()
  assert.equal(await page.locator('figcaption').last().innerText(), 'src/price.test.ts:17')
  await page.getByRole('searchbox').fill('no such thing')
  assert.equal(await page.locator('#list').innerText(), 'No finding matches.')
})

test('the keyboard searches, moves and opens', async () => {
  const page = await openReport(example)
  for (const key of ['/', ...'cart'.split(''), 'Enter', 'j', 'k', 'Enter']) await page.keyboard.press(key)
  assert.equal(await page.getByRole('searchbox').inputValue(), 'cart')
  const open = await page.locator('#list details').evaluateAll((all) => all.map((it) => it.hasAttribute('open')))
  assert.deepEqual(open, [false, true])
})

test('the theme follows the system until it is switched', async () => {
  const page = await openReport(example)
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
  const light = await background()
  await page.emulateMedia({ colorScheme: 'dark' })
  assert.notEqual(await background(), light)
  await page.getByRole('button', { name: 'Switch theme' }).click()
  assert.equal(await background(), light)
})

test('markup and control characters stay text', async () => {
  const markup = '</script><!--<script><img src=x onerror=alert(1)>&amp;'
  const file = '<img src=x onerror=alert(2)>/#&=.test.js'
  const page = await openReport(folderWith({ [file]: IMPORTS + twins(`${markup}\n\u202e`, 'f()') }))
  assert.equal(await page.locator('.title').first().innerText(), `${markup}\\n\\u{202e} 1`)
  assert.equal(await page.locator('figcaption').first().innerText(), `${file}:2`)
  assert.doesNotMatch(await page.locator('body').innerText(), /\u202e/)
  assert.equal(await page.locator('img').count(), 0)
})

test('what was left out is listed with its reason', async () => {
  const page = await openReport(folderWith({ 'a.test.js': IMPORTS + twins('a', 'f()'), 'b.test.js': `${IMPORTS}let = (` }))
  await page.getByRole('button', { name: 'Left out' }).click()
  assert.match(await page.locator('#left-out').innerText(), /does not parse[^]*b\.test\.js:2/)
})

test('of 10,000 findings only a part is drawn, and all are searched', async () => {
  const pairs = Array.from({ length: 100 }, (_, pair) => pair)
  const text = (/** @type {number} */ file) => pairs.map((pair) => twins(`case ${file}-${pair}`, `f${file}_${pair}()`))
  const files = pairs.map((file) => [`${file}.test.js`, IMPORTS + text(file).join('')])
  const page = await openReport(folderWith(Object.fromEntries(files)))
  assert.equal(await page.getByRole('status').innerText(), '10,000 of 10,000 findings')
  await page.getByRole('button', { name: 'Show more' }).click()
  assert.equal(await page.locator('#list details').count(), 100)
  await page.getByRole('searchbox').fill('f99_99')
  assert.equal(await page.getByRole('status').innerText(), '1 of 10,000 findings')
})

test('tokens lose nothing, and layout is no difference', () => {
  const code = 'f(/[/\']/g, `a\n${b}`, "😀 \\" ) /* é\n */ + 1.5e3 // \''
  assert.equal(tokenize(code).map(({ text }) => text).join(''), code)

  const [left, right] = [tokenize("f(1, ' a', x)"), tokenize("f(\n  2,\n  'a',\n  x\n)")]
  markDifferences(left, right)
  const marked = [left, right].map((tokens) => tokens.filter(({ differs }) => differs).map(({ text }) => text))
  assert.deepEqual(marked, [['1', ' '], ['2']])
})
