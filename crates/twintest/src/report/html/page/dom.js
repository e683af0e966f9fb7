// Building blocks of the page. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children)
}

/**
 * Replaces the content of an element.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {(Child | Child[])[]} children
 * @returns {Parent}
 */
export function fill(parent, ...children) {
  parent.replaceChildren()
  for (const child of children.flat()) if (child) parent.append(child)
  return parent
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id)
  if (!element) throw new Error(`the page has no #${id}`)
  return element
}

/**
 * @param {string} className
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElement}
 */
export function span(className, ...children) {
  return h('span', { className }, ...children)
}

/**
 * A `details` element whose body is built when it is first opened.
 * @param {Child[]} summary
 * @param {() => Child[]} body
 * @param {boolean} open
 * @returns {HTMLDetailsElement}
 */
export function disclosure(summary, body, open) {
  const details = h('details', { className: 'card', open }, h('summary', {}, summary))
  const build = () => details.append(h('div', { className: 'body' }, body()))
  if (open) build()
  else details.addEventListener('toggle', build, { once: true })
  return details
}

/**
 * A list that is drawn a part at a time, so that its length costs nothing.
 * @template Item
 * @param {Item[]} items
 * @param {number} first How many to draw at once. Each further part is as long as all before it.
 * @param {(item: Item, index: number) => HTMLElement} draw
 * @returns {HTMLElement}
 */
export function paged(items, first, draw) {
  const list = h('div', { className: 'paged' })
  const more = h('button', { className: 'more', type: 'button' })
  let drawn = 0
  const grow = () => {
    const part = items.slice(drawn, Math.max(first, 2 * drawn)).map((item) => draw(item, drawn++))
    more.remove()
    for (const element of part) list.append(element)
    if (drawn < items.length) list.append(fill(more, `Show more (${number(items.length - drawn)} left)`))
    return part[0]
  }
  more.addEventListener('click', () => {
    const next = grow()
    const control = next.querySelector('summary, input')
    if (control instanceof HTMLElement) control.focus()
    else more.focus({ preventScroll: true })
  })
  grow()
  return list
}

/**
 * Sets what stands in backticks as code. Only for twintest's own sentences.
 * @param {string} sentence
 * @returns {Child[]}
 */
export function prose(sentence) {
  return sentence.split('`').map((part, index) => (index % 2 ? h('code', {}, part) : part))
}

/**
 * @param {number} value
 * @returns {string}
 */
export function number(value) {
  return value.toLocaleString('en')
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`
}
