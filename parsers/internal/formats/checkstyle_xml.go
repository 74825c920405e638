package formats

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"example.com/verify/parsers/internal/jvm"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

func opensCheckstyleXML(head string) bool { return kit.XMLRoot(head) == "checkstyle" }

// readCheckstyleXML reads Checkstyle's report, which many other linters write too.
func readCheckstyleXML(r io.Reader, out *kit.Collector) error {
	return kit.ReadXML(r, func(d *xml.Decoder, root xml.StartElement) error {
		if root.Name.Local != "checkstyle" {
			return fmt.Errorf("its root is <%s>, not <checkstyle>", root.Name.Local)
		}
		return kit.XMLChildren(d, func(file xml.StartElement) error {
			if file.Name.Local != "file" {
				return checkstyleEntry(d, file, "", out)
			}
			return kit.XMLChildren(d, func(e xml.StartElement) error {
				return checkstyleEntry(d, e,
					kit.XMLAttribute(file, "name"), out)
			})
		})
	})
}

func checkstyleEntry(d *xml.Decoder, e xml.StartElement, file string, out *kit.Collector) error {
	p := result.Problem{Kind: kit.KindLint, Category: result.CategoryLint, Location: result.Location{Path: file}}
	if e.Name.Local == "exception" { // the file could not be checked
		err := d.DecodeElement(&p.Detail, &e)
		out.Add(kit.Finding{Problem: p})
		return err
	}
	level := kit.XMLAttribute(e, "severity")
	if e.Name.Local != "error" || level == "ignore" {
		return d.Skip()
	}
	p.Line, p.Column = kit.Number(kit.XMLAttribute(e, "line")), kit.Number(kit.XMLAttribute(e, "column"))
	p.Message, p.Rule = kit.Uncoloured(kit.XMLAttribute(e, "message")), kit.XMLAttribute(e, "source")
	p.Severity = kit.SeverityOf(level, result.SeverityError)
	if check, ok := strings.CutPrefix(p.Rule, "com.puppycrawl.tools.checkstyle."); ok {
		p.Kind, p.Rule = jvm.KindCheckstyle, strings.TrimSuffix(check[strings.LastIndexByte(check, '.')+1:], "Check")
	} else if code, ok := strings.CutPrefix(p.Rule, "ShellCheck."); ok {
		p.Rule = code
		if p.Severity == result.SeverityNote { // ShellCheck fails on these too
			p.Severity = result.SeverityWarning
		}
	}
	out.Add(kit.Finding{Problem: p, Distinct: true})
	return d.Skip()
}
