package codeobject

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

type memberHeader struct {
	Name [16]byte
	_    [32]byte // time, owner, group and mode
	Size [10]byte
	End  [2]byte
}

const memberHeaderBytes = 60

// archive reads a static archive of the GNU or the BSD kind.
func (s *scan) archive(r region) error {
	if err := checkLimit("the depth of nested archives", uint64(len(s.members))+1, maxArchiveDepth); err != nil {
		return err
	}
	var longNames region
	for offset := formatArchive.size(); offset < r.size; {
		member, err := memberAt(r, offset)
		if err != nil {
			return err
		}
		offset += memberHeaderBytes + alignUp(member.size, 2)
		switch member.name {
		case "/", "/SYM64/": // The index of symbols.
		case "//":
			longNames = member.region
		default:
			if member, err = withFullName(member, longNames); err != nil {
				return err
			}
			if err := s.member(member); err != nil {
				return fmt.Errorf("member %q: %w", member.name, err)
			}
		}
	}
	return nil
}

func (s *scan) member(member part) error {
	s.members = append(s.members, member.name)
	err := s.file(member.region)
	s.members = s.members[:len(s.members)-1]
	if errors.Is(err, ErrNotBinary) {
		return nil
	}
	return err
}

func memberAt(archive region, offset uint64) (part, error) {
	header, err := decode[memberHeader](archive, "a member's header", offset)
	if err != nil {
		return part{}, err
	}
	size, err := strconv.ParseUint(strings.TrimSpace(string(header.Size[:])), 10, 64)
	if err != nil || string(header.End[:]) != "`\n" {
		return part{}, damaged("corrupt: there is no member's header at offset %d", offset)
	}
	name := strings.TrimRight(string(header.Name[:]), " ")
	content, err := archive.slice(fmt.Sprintf("member %q", name), offset+memberHeaderBytes, size)
	return part{name, content}, err
}

// withFullName resolves a long name. BSD puts it before the content, and GNU in a table.
func withFullName(member part, longNames region) (part, error) {
	if length, ok := numberAfter("#1/", member.name); ok {
		name, err := member.label("a member's name", 0, length)
		return part{strings.TrimRight(name, "\x00"), member.from(length)}, err
	}
	var err error
	if offset, ok := numberAfter("/", member.name); ok {
		member.name, err = longNames.labelUntil("a member's name", offset, '\n')
	}
	member.name = strings.TrimSuffix(member.name, "/")
	return member, err
}

func numberAfter(prefix, text string) (uint64, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	number, err := strconv.ParseUint(digits, 10, 64)
	return number, ok && err == nil
}
