// Package vectors reads files of queue states and the limits expected in them,
// one JSON object a line.
package vectors

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/textfile"
)

const maxFileSize = 256 << 20

// Case is one state of a queue, all in the default partition.
type Case struct {
	ID    string
	Queue capacity.Queue
	Mode  capacity.Mode
	Users []User
}

// User is a user with one running application, and its expected limits.
type User struct {
	Name   string
	Active bool
	Used   capacity.Resource
	Limits [2]capacity.Resource // Limits is indexed by capacity.Scope.
}

// Read returns the cases of a file.
func Read(path string) ([]Case, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no cases", path)
	}
	return cases, nil
}

type named = map[string]int64

type record struct {
	ID            string              `json:"id"`
	Calculator    capacity.Calculator `json:"calculator"`
	Mode          capacity.Mode       `json:"mode"`
	MinAllocation named               `json:"min_allocation"`
	Total         named               `json:"partition_resource"`
	Queue         struct {
		Min    named   `json:"effective_min"`
		Max    named   `json:"effective_max"`
		MULP   float32 `json:"minimum_user_limit_percent"`
		Factor float32 `json:"user_limit_factor"`
	} `json:"queue"`
	Users []struct {
		Name   string   `json:"name"`
		Weight *float32 `json:"weight"`
		Active bool     `json:"active"`
		Used   named    `json:"used"`
	} `json:"users"`
	Expect map[string]struct {
		Active named `json:"active_limit"`
		All    named `json:"all_limit"`
	} `json:"expect"`
}

func parse(line []byte) (Case, error) {
	var r record
	r.Queue.MULP, r.Queue.Factor = 100, 1
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return Case{}, fmt.Errorf("not one case as a JSON object: %w", err)
	}
	if len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0 {
		return Case{}, errors.New("text follows the case: put one on each line")
	}

	c := Case{ID: r.ID, Mode: r.Mode}
	var types capacity.Types
	var first error
	resource := func(field string, n named) capacity.Resource {
		amount, err := types.FromNamed(n)
		if n == nil {
			err = fmt.Errorf("%s is missing", field)
		}
		first = cmp.Or(first, err)
		return amount
	}
	c.Queue = capacity.Queue{
		Calculator: r.Calculator, MULP: r.Queue.MULP, Factor: r.Queue.Factor, Weights: map[string]float32{},
		MinAllocation: resource("min_allocation", r.MinAllocation),
		Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {
			Total: resource("partition_resource", r.Total),
			Min:   resource("effective_min", r.Queue.Min), Max: resource("effective_max", r.Queue.Max),
		}},
	}
	for _, u := range r.Users {
		if _, twice := c.Queue.Weights[u.Name]; twice {
			return c, fmt.Errorf("user %q is listed twice", u.Name)
		}
		c.Queue.Weights[u.Name] = *cmp.Or(u.Weight, new(float32(1)))
		c.Users = append(c.Users, User{u.Name, u.Active, resource("used of "+u.Name, u.Used), [2]capacity.Resource{
			resource("the expected active_limit of "+u.Name, r.Expect[u.Name].Active),
			resource("the expected all_limit of "+u.Name, r.Expect[u.Name].All),
		}})
		if !c.Users[len(c.Users)-1].Used.InRange() {
			first = cmp.Or(first, fmt.Errorf("what %s uses must be from 0 to below 2^40", u.Name))
		}
	}
	if len(r.Expect) > len(r.Users) || len(r.Users) == 0 {
		first = cmp.Or(first, errors.New("expect must name the users of the case, and there must be one"))
	}
	return c, cmp.Or(first, c.Queue.Validate())
}
