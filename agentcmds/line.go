package agentcmds

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/internal/glob"
)

// A word is one argument of a request.
type word struct {
	text string
	// glob is set if it was typed with a wildcard outside quotes.
	glob string
}

func literalWords(args []string) []word {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i].text = arg
	}
	return words
}

func textsOf(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

// parseLine splits a typed line into words as a shell would, and refuses by name
// all else that a shell would do with it.
func parseLine(line string) ([]word, error) {
	if strings.ContainsRune(line, 0) { // the parser would drop it
		return nil, refuseCommand("the line holds a NUL character; send plain text")
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	switch {
	case err != nil:
		const hint = "put an argument with special characters in single quotes"
		return nil, refuseCommand("the line cannot be read: %v; %s", err, hint)
	case len(file.Stmts) == 0:
		return nil, refuseCommand("the line is empty; give one command, such as: git status")
	case len(file.Stmts) > 1:
		return nil, refuseSyntax(chainSyntax, hintSeparateCommands)
	}
	call, err := simpleCall(file.Stmts[0])
	if err != nil {
		return nil, err
	}
	words := make([]word, len(call.Args))
	for i, arg := range call.Args {
		if words[i], err = readWord(arg); err != nil {
			return nil, err
		}
	}
	return words, nil
}

const (
	chainSyntax          = "a chain (;, && or ||)"
	hintSeparateCommands = "send each command by itself, and give a folder as the working directory"
	hintLiteralValue     = "write the value out, or put it in single quotes if it is plain text"
)

func refuseSyntax(name, instead string) error {
	return refuseCommand("the line has %s, and no shell reads it; %s", name, instead)
}

func simpleCall(stmt *syntax.Stmt) (*syntax.CallExpr, error) {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	binary, isBinary := stmt.Cmd.(*syntax.BinaryCmd)
	switch {
	case isBinary && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll):
		return nil, refuseSyntax("a pipe (|)",
			"run the first command alone, and search its output with verify show; quote a | that is part of a pattern")
	case isBinary:
		return nil, refuseSyntax(chainSyntax, hintSeparateCommands)
	case len(stmt.Redirs) > 0:
		return nil, refuseSyntax("a redirect (< or >)", "leave it out, since the result holds both streams")
	case stmt.Background || stmt.Coprocess:
		return nil, refuseSyntax("a background job (&)", "leave the & out")
	case !isCall || stmt.Negated:
		return nil, refuseSyntax("a subshell, a loop or another compound command", hintSeparateCommands)
	case len(call.Assigns) > 0:
		return nil, refuseSyntax("a variable assignment", "leave it out, since only a profile sets the environment")
	}
	return call, nil
}

// A wordBuilder spells a word both as text and as a glob.
type wordBuilder struct {
	text, glob strings.Builder
	wild       bool
}

func readWord(w *syntax.Word) (word, error) {
	var b wordBuilder
	if err := b.add(w.Parts, false); err != nil {
		return word{}, err
	}
	if !b.wild {
		return word{text: b.text.String()}, nil
	}
	return word{text: b.text.String(), glob: b.glob.String()}, nil
}

func (b *wordBuilder) add(parts []syntax.WordPart, inQuotes bool) error {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.addLiteral(part.Value, inQuotes)
		case *syntax.SglQuoted:
			if part.Dollar {
				return refuseSyntax("a $'...' string", "use plain quotes")
			}
			b.addQuoted(part.Value)
		case *syntax.DblQuoted:
			if err := b.add(part.Parts, true); err != nil {
				return err
			}
		case *syntax.ParamExp:
			return refuseSyntax("a variable ($NAME)", hintLiteralValue)
		case *syntax.ExtGlob:
			return refuseSyntax("an extended glob", "use *, ** or ?, or put it in single quotes")
		default:
			return refuseSyntax("a substitution, such as $(...)", hintLiteralValue)
		}
	}
	return nil
}

func (b *wordBuilder) addLiteral(text string, inQuotes bool) {
	for i := 0; i < len(text); i++ {
		switch char := text[i : i+1]; {
		case char == `\` && i+1 < len(text) && (!inQuotes || strings.ContainsAny(text[i+1:i+2], "$`\"\\")):
			i++
			b.addQuoted(text[i : i+1])
		case inQuotes:
			b.addQuoted(char)
		default:
			b.text.WriteString(char)
			b.glob.WriteString(char)
			b.wild = b.wild || strings.ContainsAny(char, "*?[") || char == "," && strings.Contains(b.text.String(), "{")
		}
	}
}

func (b *wordBuilder) addQuoted(text string) {
	b.text.WriteString(text)
	b.glob.WriteString(glob.Escape(text))
}
