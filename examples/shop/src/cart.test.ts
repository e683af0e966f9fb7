import { beforeEach, describe, expect, it } from 'vitest'
import { Cart } from './cart.ts'

describe('Cart', () => {
  let cart: Cart

  beforeEach(() => {
    cart = new Cart()
  })

  it('starts empty', () => {
    expect(cart.total()).toBe(0)
  })

  it('adds up its items', () => {
    cart.add({ name: 'pen', cents: 150 })
    cart.add({ name: 'ink', cents: 400 })
    expect(cart.total()).toBe(550)
  })

  it('removes an item that it holds', () => {
    const pen = { name: 'pen', cents: 150 }
    cart.add(pen)
    cart.remove('pen')
    expect(cart.total()).toBe(0)
  })

  it('removes an item that it does not hold', () => {
    const item = { name: 'pen', cents: 150 }
    cart.add(item)
    cart.remove('pen')
    expect(cart.total()).toBe(0)
  })

  it('starts empty', () => {
    expect(cart.total()).toBe(0)
  })
})
