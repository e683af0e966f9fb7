import { describe, expect, it } from 'vitest'
import { formatPrice, shipping } from './price.ts'

describe('formatPrice', () => {
  it('formats zero', () => {
    expect(formatPrice(0)).toBe('$0.00')
  })

  it('pads the cents', () => {
    expect(formatPrice(105)).toBe('$1.05')
  })

  it('formats whole dollars', () => {
    expect(formatPrice(1200)).toBe('$12.00')
  })

  it('formats less than a dollar', () => {
    expect(formatPrice(99)).toBe('$0.99')
  })
})

describe('shipping', () => {
  it.each([
    [100, 400],
    [500, 400],
    [501, 650],
    [500, 400],
  ])('charges for %i grams', (grams, cents) => {
    expect(shipping(grams)).toBe(cents)
  })
})
