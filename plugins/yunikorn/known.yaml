# The bugs of YuniKorn 1.9.0. findings_test.go shows each with YuniKorn's own calls.
#     headroom check --plugins yunikorn --known plugins/yunikorn/known.yaml
version: 1
departures:
  - name: stale-rank
    why: A node keeps its old place in the order when one of its pods is resized.
    leave-out: [best]
  - name: lost-usage, nil-tracker
    why: A user is removed some time after it was found to be empty, whatever was charged to it meanwhile.
    leave-out: [release]
    when: concurrent
