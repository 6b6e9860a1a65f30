package account

// Backoff decides when to try again something that pays only if it lasts for some
// writes. Many tries end at once and a few last long, so what one has saved pays
// for the next few. Each try that is not paid for doubles the pause before the
// next. For example, a try that saved 13 writes pays for two that each lose 6,
// and further ones are followed by pauses of 1, 3 and 7 writes. Its zero value is due.
type Backoff struct{ pause, waited, savings int32 }

// Both are in writes.
const (
	longestPause = 256
	mostSavings  = 64
)

// Due reports whether the pause is over.
func (b *Backoff) Due() bool { return b.waited >= b.pause }

// Wait counts a write towards the pause.
func (b *Backoff) Wait() {
	if b.waited < b.pause {
		b.waited++
	}
}

// Ended notes how many writes a try served beyond its cost, and begins the next pause.
func (b *Backoff) Ended(profit int) {
	balance := int(b.savings) + profit
	b.waited, b.savings = 0, int32(min(max(balance, 0), mostSavings))
	if balance >= 0 {
		b.pause /= 4
	} else {
		b.pause = min(2*b.pause+1, longestPause)
	}
}
