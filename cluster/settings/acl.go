package settings

import (
	"slices"
	"strings"
)

// These name the two ACLs of a queue. Either ACL lets a user submit to the queue, and to every queue below it.
const (
	SubmitSetting     = "acl_submit_applications"
	AdministerSetting = "acl_administer_queue"
	// ACLKey is the key that switches the ACLs on.
	ACLKey = "yarn.acl.enable"
)

// ACL is a list of users and a list of groups, which Hadoop writes as "ann,bob admins".
type ACL struct {
	Everybody     bool
	Users, Groups []string
}

func parseACL(text string) ACL {
	users, groups, _ := strings.Cut(text, " ")
	names := func(list string) []string {
		return strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' || c == '\n' || c == '\t' })
	}
	acl := ACL{Users: names(users), Groups: names(groups)}
	acl.Everybody = slices.Equal(acl.Users, []string{"*"}) || slices.Equal(acl.Groups, []string{"*"})
	return acl
}

// Names reports whether the ACL allows a user, whatever the user's groups are.
func (a ACL) Names(user string) bool { return a.Everybody || slices.Contains(a.Users, user) }

// With returns the text of the ACL with one more user.
func (a ACL) With(user string) string {
	users := strings.Join(append(slices.Clone(a.Users), user), ",")
	return strings.TrimSpace(users + " " + strings.Join(a.Groups, ","))
}

// acl reads the text untrimmed, since a space at its start says that it names only groups. A variable such as
// ${user.name} is known only to the ResourceManager, so it counts as a group, whose members are not known either.
func (r *reader) acl(path, setting string) ACL {
	key := r.key(path, setting)
	r.heeded[key] = true
	switch property, err := r.set.Get(key); {
	case !r.set.Has(key):
		return ACL{Everybody: path == "root"}
	case r.set.Environment(key) != "":
		return ACL{Groups: []string{r.set.Environment(key)}}
	case err != nil:
		return ACL{Groups: []string{property.Value}}
	}
	return parseACL(r.untrimmed(key))
}
