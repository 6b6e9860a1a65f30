package account

// Backoff decides when to retry an optimization, such as finding a margin, that pays only if it lasts for
// several writes. Many tries end at once and a few last long, so the profit of one try is saved to pay for the
// next few. Each try whose loss the savings do not cover doubles the pause before the next.
//
// For example, a try that gained 13 writes pays for two tries that each lose 6. Further such tries are followed
// by pauses of 1, 3 and 7 writes. The zero value has no pause.
type Backoff struct{ pause, waited, savings int32 }

// Both constants are numbers of writes.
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

// Ended records the end of a try, and begins the next pause. The profit is the number of writes that the try
// served, less its cost, and may be negative.
func (b *Backoff) Ended(profit int) {
	balance := int(b.savings) + profit
	b.waited, b.savings = 0, int32(min(max(balance, 0), mostSavings))
	if balance >= 0 {
		b.pause /= 4
	} else {
		b.pause = min(2*b.pause+1, longestPause)
	}
}
