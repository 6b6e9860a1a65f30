package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// Rewritten statements declare variables with these names.
const (
	loopVariable   = "headroomLoop"
	selectVariable = "headroomSelect"
	operandPrefix  = "headroomOperand"
)

// rewriteRange makes a loop over a map take its order from the scheduler, and a loop over a channel wait under the
// scheduler's control. The loop still declares its own variables, so the file's version of Go decides whether
// iterations share them.
func (e *editor) rewriteRange(loop *ast.RangeStmt) {
	var begin string
	switch e.core(loop.X).(type) {
	case *types.Map:
		begin = fmt.Sprintf("OverMap(%s)", e.text(loop.X))
	case *types.Chan:
		begin = fmt.Sprintf("OverChannel(%s)", e.at(loop.X))
	default:
		return
	}
	declared := []string{"_", "_"}
	var targets, values []string
	for i, variable := range []ast.Expr{loop.Key, loop.Value} {
		if variable == nil {
			continue
		}
		targets = append(targets, e.text(variable))
		values = append(values, loopVariable+[]string{".Key", ".Value"}[i])
		if loop.Tok == token.DEFINE {
			declared[i] = e.text(variable)
		}
	}
	var assignment string
	if targets != nil {
		assignment = strings.Join(targets, ", ") + " = " + strings.Join(values, ", ") + ";"
	}
	e.replace(loop.For, loop.Body.Lbrace+1, "for %s, %s := %s.%s; %[2]s.Next(); { %[5]s",
		strings.Join(declared, ", "), loopVariable, control, begin, assignment)
}

// rewriteGo evaluates the function and its arguments at once, as the statement does, and makes the call later.
func (e *editor) rewriteGo(statement *ast.GoStmt) {
	var evaluations string
	variables := 0
	evaluate := func(operand ast.Expr) string {
		results := 1
		if tuple, isTuple := e.info.TypeOf(operand).(*types.Tuple); isTuple {
			results = tuple.Len()
		}
		var names []string
		for range results {
			variables++
			names = append(names, fmt.Sprint(operandPrefix, variables))
		}
		evaluations += fmt.Sprintf("%s := %s; ", strings.Join(names, ", "), e.text(operand))
		return strings.Join(names, ", ")
	}

	call := statement.Call
	function := e.text(call.Fun)
	if !e.isDeclaredFunction(e.callee(call)) {
		function = evaluate(call.Fun)
	}
	var arguments []string
	for _, argument := range call.Args {
		// A constant or nil takes its type from where it stands, so it cannot be moved into a variable.
		if known := e.info.Types[argument]; known.Value != nil || known.IsNil() {
			arguments = append(arguments, e.text(argument))
		} else {
			arguments = append(arguments, evaluate(argument))
		}
	}
	var spread string
	if call.Ellipsis.IsValid() {
		spread = "..."
	}
	e.set(statement, "{ %s%s.Go(func() { %s(%s%s) }) }",
		evaluations, control, function, strings.Join(arguments, ", "), spread)
}

// isDeclaredFunction reports whether a callee is a plain function or a built-in one. Such a callee need not be saved
// in a variable first, and a generic or built-in one cannot be.
func (e *editor) isDeclaredFunction(callee types.Object) bool {
	f, isFunction := callee.(*types.Func)
	_, isBuiltIn := callee.(*types.Builtin)
	return isBuiltIn || isFunction && f.Signature().Recv() == nil
}

func (e *editor) rewriteSend(send *ast.SendStmt) {
	if e.inSelect[send] {
		e.set(send, "<-%s.To(%s).Offer(%s, %s)", control, e.at(send.Chan), selectVariable, e.text(send.Value))
	} else {
		e.set(send, "%s.To(%s).Send(%s)", control, e.at(send.Chan), e.text(send.Value))
	}
}

func (e *editor) rewriteReceive(receive *ast.UnaryExpr) {
	switch _, hasOK := e.info.TypeOf(receive).(*types.Tuple); {
	case receive.Op != token.ARROW:
	case e.inSelect[receive]:
		e.set(receive, "<-%s.From(%s, %s)", control, selectVariable, e.at(receive.X))
	case hasOK:
		e.set(receive, "%s.ReceiveOK(%s)", control, e.at(receive.X))
	default:
		e.set(receive, "%s.Receive(%s)", control, e.at(receive.X))
	}
}

// casesAmong returns the sends and receives that are the cases of a select.
func casesAmong(nodes []ast.Node) map[ast.Node]bool {
	cases := map[ast.Node]bool{}
	for _, node := range nodes {
		clause, isCase := node.(*ast.CommClause)
		if !isCase {
			continue
		}
		switch communication := clause.Comm.(type) {
		case *ast.SendStmt:
			cases[communication] = true
		case *ast.ExprStmt:
			cases[ast.Unparen(communication.X)] = true
		case *ast.AssignStmt:
			cases[ast.Unparen(communication.Rhs[0])] = true
		}
	}
	return cases
}

// rewriteSelect wraps a select in a switch that declares the select's variable. Unlike a block, a switch can take
// the select's label, so a break with that label still leaves it.
func (e *editor) rewriteSelect(statement *ast.SelectStmt) {
	mayBlock, separator := true, ""
	for _, clause := range statement.Body.List {
		mayBlock, separator = mayBlock && clause.(*ast.CommClause).Comm != nil, ";"
	}
	e.set(statement, "switch %s := (&%s.Select{}); { default: %s%s case <-%[1]s.Choose(%[5]t): for {} } }",
		selectVariable, control, e.between(statement.Pos(), statement.Body.Rbrace), separator, mayBlock)
}
