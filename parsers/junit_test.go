package parsers

import (
	"strings"
	"testing"

	"example.com/verify/result"
)

func TestJUnitReruns(t *testing.T) {
	const flaky = "warning :0 the test is flaky, and passed only on a rerun: no"
	fails := func(class, name string) string {
		return `<testcase classname="` + class + `" name="` + name + `"><failure message="no"/></testcase>`
	}
	passes := func(class, name string) string { return `<testcase classname="` + class + `" name="` + name + `"/>` }
	once, both := result.TestCounts{Passed: 1}, result.TestCounts{Passed: 1, Failed: 1}
	for name, c := range map[string]struct {
		cases, want string
		counts      result.TestCounts
	}{
		"Surefire":      {`<testcase name="a"><flakyFailure message="no"/></testcase>`, flaky, once},
		"Gradle":        {fails("A", "adds()") + passes("A", "adds()"), flaky, once},
		"a pass first":  {passes("A", "adds()") + fails("A", "adds()"), "error :0 no", both},
		"another class": {fails("A", "adds") + passes("B", "adds"), "error :0 no", both},
		"another suite": {
			fails("A", "adds") + "<testsuite>" + passes("A", "adds") + "</testsuite>", "error :0 no", both,
		},
		"a shared title":   {fails("cart", "adds tea") + passes("cart", "adds tea"), "error :0 no", both},
		"a script's title": {fails("a.test.js", "adds") + passes("a.test.js", "adds"), "error :0 no", both},
		"a plain name":     {fails("A", "adds") + passes("A", "adds"), "error :0 no", both},
		"equal parameters": {fails("A", "adds[1]()") + passes("A", "adds[1]()"), "error :0 no", both},
		"in a wrapper":     {"<group>" + fails("A", "a") + "</group>" + passes("A", "b"), "error :0 no", both},
	} {
		t.Run(name, func(t *testing.T) {
			found := mustParse(t, "junit", `<testsuite failures="1">`+c.cases+"</testsuite>", Options{})
			wantProblems(t, found, c.want)
			wantCounts(t, found, c.counts)
		})
	}
}

func TestOnlyTheSourceShowsThatANameIsOneTests(t *testing.T) {
	const (
		inGo = `<testcase classname="shop/cart" name="TestAdd"><failure>--- FAIL: TestAdd (0.00s)</failure></testcase>
			<testcase classname="shop/cart" name="TestAdd"/>`
		inJava = `<testcase classname="CartTest" name="adds"><failure/></testcase>
			<testcase classname="CartTest" name="adds"/>`
		declares = "func TestAdd(t *testing.T) {}"
	)
	for name, c := range map[string]struct {
		cases  string
		files  map[string]string
		failed int
	}{
		"one Go function":  {inGo, map[string]string{"cart/a_test.go": declares, "tax/a_test.go": declares}, 0},
		"two Go functions": {inGo, map[string]string{"cart/a_test.go": declares, "cart/b_test.go": declares}, 1},
		"JUnit 4":          {inJava, map[string]string{"CartTest.java": "import org.junit.Test; void adds() {}"}, 0},
		"TestNG":           {inJava, map[string]string{"CartTest.java": "import org.testng.*; void adds(int n) {}"}, 1},
	} {
		found := mustParse(t, "junit", "<testsuite>"+c.cases+"</testsuite>", projectOf(c.files))
		if found.Counts.Failed != c.failed {
			t.Errorf("%s: got %+v", name, found.Counts)
		}
	}
}

func TestJUnitFailuresArePlaced(t *testing.T) {
	for failure, want := range map[string]string{
		`file="a.lua" line="12">`:                                    "a.lua:12",
		">./spec/a_spec.rb:12:in `block in &lt;top&gt;'":             "spec/a_spec.rb:12",
		"># /shop/spec/a_spec.rb:13:in 'Cart#total'":                 "spec/a_spec.rb:13",
		">CartTest#test_total [spec/a_spec.rb:14]:":                  "spec/a_spec.rb:14",
		`>at Shop.Cart.Total(Int32 n) in C:\w\src\Cart.cs:line 15`:   "src/Cart.cs:15",
		">at Shop.Cart.Total () [0x0001] in /shop/src/Cart.cs:16":    "src/Cart.cs:16",
		">#0 /shop/src/Cart.php(17): Cart-&gt;total()":               "src/Cart.php:17",
		">/usr/lib/ruby/a.lua:3:in 'x'\n./spec/a_spec.rb:18:in 'it'": "spec/a_spec.rb:18",
	} {
		report := `<testsuite><testcase name="a"><failure message="no" ` + failure + "</failure></testcase></testsuite>"
		found := mustParse(t, "junit", report, project("a.lua", "spec/a_spec.rb", "src/Cart.cs", "src/Cart.php"))
		wantProblems(t, found, "error "+want+" no")
	}
}

func TestATRXRunThatWasAbortedFails(t *testing.T) {
	found := mustParse(t, auto, `<TestRun><Results><UnitTestResult testName="a" outcome="Passed"/></Results>
		<ResultSummary outcome="Failed"><RunInfos><RunInfo outcome="Error"><Text>Test host process crashed</Text>
		</RunInfo></RunInfos></ResultSummary></TestRun>`, Options{})
	wantProblems(t, found, "error :0 Test host process crashed")
}

func TestARerunInTheReportSettlesAFailureInTheLog(t *testing.T) {
	log := mustParse(t, auto, "=== RUN   TestA\n    a_test.go:3: no\n--- FAIL: TestA (0.00s)\n✖  shop (3ms)\n",
		Options{})
	report := mustParse(t, auto, `<testsuite name="shop"><testcase name="TestA"><failure>    a_test.go:3: no</failure>
		</testcase><testcase name="TestA"/></testsuite>`, Options{})
	found := Merge([]Findings{log}, []Findings{report})
	wantProblems(t, found, "warning a_test.go:3 the test is flaky, and passed only on a rerun: no")
	wantCounts(t, found, result.TestCounts{Passed: 1})
}

func TestAReferenceMayStartAnywhereInAReport(t *testing.T) {
	const head = `<testsuite><testcase name="a"><system-out>`
	for offset := 4080; offset < 4100; offset++ {
		report := head + strings.Repeat("x", offset-len(head)) + "&quot;é&#27;" + strings.Repeat("y", 5000) +
			"</system-out></testcase></testsuite>"
		if found := mustParse(t, "junit", report, Options{}); len(found.Problems) != 0 || len(found.Tests) != 1 {
			t.Errorf("at byte %d: %+v", offset, found.Problems)
		}
	}
}
