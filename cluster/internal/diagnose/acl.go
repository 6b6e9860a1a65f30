package diagnose

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/display"
)

// permission is what the ACLs of a leaf and of its ancestors say of one user.
type permission struct {
	isNamed bool     // An ACL names the user, or allows everybody.
	groups  []string // Members of these groups may submit. No answer shows who the members are.
}

func (s *demandState) permission() (p permission) {
	for _, l := range s.levels {
		for _, acl := range []settings.ACL{l.Submitters, l.Administrators} {
			p.isNamed = p.isNamed || acl.Names(s.user)
			p.groups = append(p.groups, acl.Groups...)
		}
	}
	slices.Sort(p.groups)
	p.groups = slices.Compact(p.groups)
	return p
}

// checksACLs reports whether the ResourceManager enforces ACLs. Either the settings say so, or an answer shows that an
// ACL hid or rejected an application. That /scheduler lists the ACLs proves nothing, since it lists them whether they
// are on or not.
func (c *Cluster) checksACLs() bool { return c.settings.ChecksACLs || c.showsACLsAtWork }

// isNotAllowed reports whether the ACLs reject a new application. If they name groups, the user may be a member of
// one, so only a rejection that has really happened counts.
func (s *demandState) isNotAllowed() bool {
	if s.phase != submitted || !s.checksACLs() {
		return false
	}
	p := s.permission()
	return !p.isNamed && (len(p.groups) == 0 || s.rejectedFor == NotAllowed && s.rejected)
}

func (s *demandState) whyNotAllowed() string {
	return fmt.Sprintf("%s may not submit to %s: neither %s nor %s allows it, there or in a parent.",
		s.user, s.leaf.Path, settings.SubmitSetting, settings.AdministerSetting)
}

func (s *demandState) allowUser() remedy {
	return remedy{changes: []change{{s.key(settings.SubmitSetting), s.leaf.Submitters.With(s.user)}}}
}

// uncheckedPermission describes what could not be checked about the user's right to submit. It returns "" if the ACLs
// are known to let the user in.
func (s *demandState) uncheckedPermission() string {
	p := s.permission()
	isOff := !s.checksACLs() && (!s.answers.ShowsUsage() || s.settings.Knows(settings.ACLKey))
	switch {
	case s.phase != submitted || p.isNamed || isOff:
		return ""
	case len(p.groups) > 0:
		return fmt.Sprintf("whether %s is in one of the groups that the queue's ACLs name, %s", s.user, display.List(p.groups))
	}
	return fmt.Sprintf("whether %s is on, in which case %s may not submit (give yarn-site.xml)", settings.ACLKey, s.user)
}

// hiddenByACLs says that ACLs hide part of an application from /apps, and whose login would show that part.
func hiddenByACLs(user string) string {
	return fmt.Sprintf("ACLs hide its requests and its diagnostics from the login that fetched /apps. "+
		"That of %s, or of an administrator of the queue, would show them.", user)
}
