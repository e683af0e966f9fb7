export function formatPrice(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`
}

export function shipping(grams: number): number {
  return grams <= 500 ? 400 : 400 + Math.ceil((grams - 500) / 500) * 250
}
