package kit

const (
	// maxFiller is the length of the longest line that may be passed over.
	maxFiller = 40
	// fillerContext is how many lines are given at each end of a run that is passed over.
	fillerContext = 64
)

// A Feeder gives the lines of a log to a parser.
//
// Each parser takes a moment to turn a line down, which adds up in a log of
// millions of dots, counters or single words. So in a long run of short lines that
// no parser has claimed, a line like one that was turned down already is passed
// over. The end of the run is still given, for parsers that quote what came before.
type Feeder struct {
	Parser LogParser
	// EveryLine is for a parser to which the digits of a line may make all the difference.
	EveryLine bool

	// run counts the short lines that were turned down in a row, and shapes holds their hashes.
	run    int
	shapes [256]uint64
	// runs is the number of earlier runs. It seeds the hashes, so that theirs never match.
	runs uint64
	// held is a ring of the last lines that were passed over, and skipped their number.
	held    [fillerContext]string
	skipped int
}

// Line implements [LogParser].
func (f *Feeder) Line(text string) bool {
	shape := f.shapeOf(text)
	slot := &f.shapes[shape>>56]
	if f.run >= fillerContext && shape != 0 && *slot == shape {
		f.held[f.skipped%fillerContext] = text
		f.skipped++
		return false
	}
	f.release()
	claimed := f.Parser.Line(text)
	if claimed || shape == 0 {
		f.run, f.runs = 0, f.runs+1
	} else {
		f.run, *slot = f.run+1, shape
	}
	return claimed
}

// End implements [LogParser].
func (f *Feeder) End() {
	f.release()
	f.Parser.End()
}

func (f *Feeder) release() {
	for i := max(0, f.skipped-fillerContext); i < f.skipped; i++ {
		f.Parser.Line(f.held[i%fillerContext])
	}
	f.skipped = 0
}

// shapeOf hashes a line less its digits, and all single words in lower case alike.
// It returns 0 for a line that is long, or has the colon of a place or a label.
func (f *Feeder) shapeOf(text string) uint64 {
	if len(text) > maxFiller || f.EveryLine {
		return 0
	}
	const multiplier = 0x9e3779b97f4a7c15
	seed := (f.runs + 1) * multiplier
	hash, word := seed, true
	for i := range len(text) {
		switch b := text[i]; {
		case IsDigit(b):
		case b == ':':
			return 0
		default:
			hash, word = (hash^uint64(b))*multiplier, word && 'a' <= b && b <= 'z'
		}
	}
	if word {
		return seed
	}
	return hash
}
