//go:build unix

package reports_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/verify/reports"
	"example.com/verify/result"
)

var screenshots = flag.String("screenshots", "", "save pictures of the HTML report in this `folder`")

const hostile = `</pre></details><script>document.title="taken"</script><img src=x onerror="document.title='taken'">` +
	`<link rel=stylesheet href=x.css><style>body{display:none}</style>" onclick="x ##[error] std::cout &lt;`

// hostileRun has markup, a word too long for any line, and control characters in all that a tool or a file can name.
func hostileRun() *result.Run {
	text := hostile + "\u202e\x1b[2J\x00" + strings.Repeat("W", 150)
	run := reviewRun()
	run.Summary, run.Notes, run.Git.Base = text, []string{text}, text
	run.Project, run.Stages[5].Command = text, []string{text}
	run.NotChecked = []result.NotChecked{{Command: text, Source: text, Reason: text}}
	run.Stages[5].Name, run.Stages[5].Status, run.Stages[5].StdoutPreview = text, result.StatusFailed, text
	run.Problems[0].Path, run.Problems[0].Detail = text, "was: "+text+"\nnow: "+text+"!\n"+text
	run.Problems = append(run.Problems, result.Problem{
		Stage: text, Location: at(text, 1, 200), Severity: result.Severity(text), Message: text, Rule: text,
		TestName: text, SourceLine: text, Expected: text, Actual: "1", Detail: "1" + text,
		Fix: &result.Fix{Patch: "+" + text},
	})
	return run
}

// overflowing lists the elements that reach past the screen, or whose text is cut off.
const overflowing = `[...document.querySelectorAll("body *")]
	.filter(e => e.checkVisibility() && !e.closest("svg, .spoken") &&
	(e.getBoundingClientRect().right > innerWidth + 1 || e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1))
	.slice(0, 5).map(e => e.outerHTML.slice(0, 100))`

// faint lists the elements whose text has less contrast with what is behind it than WCAG asks for.
const faint = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colours => {
		for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => ((v / 255 + .055) / 1.055) ** 2.4);
		return .2126 * r + .7152 * g + .0722 * b + .05;
	};
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	return [...document.querySelectorAll("body *")].filter(e => {
		if (!e.checkVisibility() || ![...e.childNodes].some(n => n.nodeType == 3 && n.data.trim())) return false;
		const ratio = luminance([getComputedStyle(e).color]) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).slice(0, 5).map(e => e.outerHTML.slice(0, 100));
})()`

func TestHTMLInABrowser(t *testing.T) {
	b := startBrowser(t)
	screens := []display{
		{"phone-light", 360, "light"}, {"phone-dark", 360, "dark"},
		{"desktop-light", 1200, "light"}, {"desktop-dark", 1200, "dark"},
	}
	for name, run := range map[string]*result.Run{
		"passed": passingRun(), "failed": failingRun(), "review": reviewRun(),
		"hostile": hostileRun(), "crowded": crowdedRun(10_000),
	} {
		t.Run(name, func(t *testing.T) {
			b.open(t, render(t, reports.HTML, run), screens[0], false)
			if name == "hostile" {
				ask[bool](t, b, `document.querySelectorAll("details").forEach(e => e.open = true), true`)
			}
			for _, s := range screens {
				b.resize(t, s)
				checkScreen(t, b, s)
				if *screenshots != "" {
					check(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+s.name+".png"),
						b.screenshot(t, s.width), 0o644))
				}
			}
			if name == "crowded" {
				checkCrowded(t, b)
			}
		})
	}
	t.Run("hostile, with scripts on", func(t *testing.T) {
		b.open(t, render(t, reports.HTML, hostileRun()), screens[2], true)
		if n := ask[int](t, b, `document.querySelectorAll("script, img, link, body style, [onclick]").length`); n > 0 {
			t.Errorf("a tool's text made %d elements", n)
		}
		if got := ask[string](t, b, `document.querySelector(".source code").textContent`); !strings.HasPrefix(got,
			hostile) {
			t.Errorf("the text is not as the tool wrote it: %q", got)
		}
		if title := ask[string](t, b, "document.title"); title == "taken" || len(b.fetched) != 1 {
			t.Errorf("the title is %q, and the page fetched %q", title, b.fetched)
		}
	})
}

func checkScreen(t *testing.T, b *browser, s display) {
	t.Helper()
	if found := ask[[]string](t, b, overflowing); len(found) > 0 {
		t.Errorf("%s: these do not fit: %q", s.name, found)
	}
	if found := ask[[]string](t, b, faint); len(found) > 0 {
		t.Errorf("%s: these are too faint: %q", s.name, found)
	}
	red := ask[int](t, b, `+getComputedStyle(document.body).backgroundColor.match(/\d+/)`)
	if isDark := red < 128; isDark != (s.scheme == "dark") {
		t.Errorf("%s: the page's background has %d of red", s.name, red)
	}
}

// checkCrowded sees that every problem is on the page, that few are in view, and that a click shows more.
func checkCrowded(t *testing.T, b *browser) {
	t.Helper()
	const inView = `[...document.querySelectorAll("article")].filter(e => e.checkVisibility()).length`
	all, before := ask[int](t, b, `document.querySelectorAll("article").length`), ask[int](t, b, inView)
	b.click(t, ".file .fold > summary")
	if after := ask[int](t, b, inView); all != 10_000 || before > 60 || after <= before {
		t.Errorf("of %d problems, %d are in view, and after a click %d", all, before, after)
	}
}
