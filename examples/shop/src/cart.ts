export interface Item {
  name: string
  cents: number
}

export class Cart {
  #items: Item[] = []

  add(item: Item): void {
    this.#items.push(item)
  }

  remove(name: string): void {
    this.#items = this.#items.filter((item) => item.name !== name)
  }

  total(): number {
    return this.#items.reduce((sum, item) => sum + item.cents, 0)
  }
}
