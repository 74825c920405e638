package kit

import (
	"testing"
	"testing/fstest"

	"example.com/verify/result"
)

func TestPrintedPathsBecomeTheProjects(t *testing.T) {
	files := []string{"api/src/shop/Cart.java", "api/src/tax/Cart.java", "case.py", "kotlin/Vat.kt", "my app/menú.js",
		"web/src/shop/Cart.java"}
	for _, c := range []struct {
		opts                    Project
		path, class, near, want string
	}{
		{opts: Project{Root: "/shop"}, path: "/shop/case.py", want: "case.py"},
		{opts: Project{Root: "/shop"}, path: "/shop/target/Made.java", want: "target/Made.java"},
		{opts: Project{Root: "/shop"}, path: "/ci/job/web/src/shop/Cart.java", want: "web/src/shop/Cart.java"},
		{opts: Project{LogRoot: "/ci"}, path: "/other/case.py", want: "/other/case.py"},
		{opts: Project{LogRoot: `D:\a\shop`}, path: `/d:/a/shop/api/src/tax/Cart.java`, want: "api/src/tax/Cart.java"},
		{opts: Project{Dir: "web"}, path: `..\case.py`, want: "case.py"},
		{opts: Project{Dir: "web"}, path: "Cart.java", want: "web/src/shop/Cart.java"},
		{path: "file:///x/my%20app/men%C3%BA.js", want: "my app/menú.js"},
		{path: "/usr/lib/python3.12/unittest/case.py", want: "/usr/lib/python3.12/unittest/case.py"},
		{path: "Cart.java", class: "tax.Cart$1", want: "api/src/tax/Cart.java"},
		{path: "Cart.java", class: "shop.Cart", near: "web", want: "web/src/shop/Cart.java"},
		{path: "Cart.java", class: "org.library.Cart", want: "Cart.java"},
		{path: "Vat.kt", class: "shop.tax.VatKt", want: "kotlin/Vat.kt"},
	} {
		c.opts.Files = func() []string { return files }
		c.opts.FS = fstest.MapFS{"kotlin/Vat.kt": {Data: []byte("package shop.tax\n")}}
		if got, _ := NewLocator(c.opts).Find(Place{result.Location{Path: c.path}, c.class}, c.near); got != c.want {
			t.Errorf("%s of %q is %q, want %q", c.path, c.class, got, c.want)
		}
	}
}
