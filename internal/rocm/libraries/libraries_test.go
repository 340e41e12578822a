package libraries

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFind(t *testing.T) {
	rocPRIM := Provider{"rocPRIM", ROCmLibrary, []string{"rocprim-dev"}, []string{"librocprim-dev"}}
	numa := Provider{"libnuma", Other, nil, []string{"libnuma-dev"}}
	for query, want := range map[Query]Provider{
		{Header: "rocprim/device/device_scan.hpp"}: rocPRIM,
		{CMakePackage: "rocPRIM"}:                  rocPRIM,
		{Header: "numa.h"}:                         numa,
		{Library: "numa"}:                          numa,
		{PkgConfig: "numa"}:                        numa,
		{Program: "/usr/bin/ninja"}:                {"Ninja", BuildTool, nil, []string{"ninja-build"}},
		{Header: "half/half.hpp"}:                  {"the half library", ROCmLibrary, []string{"half"}, nil},
		{Header: "mine/numa.h"}:                    {},
		{Header: "rocprim"}:                        {},
		{Program: "numa"}:                          {},
		{}:                                         {},
	} {
		got, found := Find(query)
		if diff := cmp.Diff(want, got); diff != "" || found != (want.Name != "") {
			t.Errorf("%+v: found is %t\n%s", query, found, diff)
		}
	}
}

func TestNoEntryIsShadowedOrLacksAPackage(t *testing.T) {
	for kind, entries := range table {
		for _, e := range entries {
			if isROCm := Kind(kind) == ROCmLibrary; isROCm != (e.amd != "") || !isROCm && e.debian == "" {
				t.Errorf("%s has the wrong lists of packages for its kind", e.name)
			}
			var queries []Query
			for _, field := range []struct {
				words string
				query func(string) Query
			}{
				{e.headers, func(s string) Query { return Query{Header: strings.Replace(s+" ", "/ ", "/a.h", 1)} }},
				{e.cmake, func(s string) Query { return Query{CMakePackage: s} }},
				{e.pkgConfig, func(s string) Query { return Query{PkgConfig: s} }},
				{e.libraries, func(s string) Query { return Query{Library: s} }},
				{e.programs, func(s string) Query { return Query{Program: s} }},
			} {
				for _, word := range list(field.words) {
					queries = append(queries, field.query(word))
				}
			}
			for _, q := range queries {
				q.Header = strings.TrimSpace(q.Header)
				if got, _ := Find(q); got.Name != e.name {
					t.Errorf("%+v gives %q, want %s", q, got.Name, e.name)
				}
			}
		}
	}
}
