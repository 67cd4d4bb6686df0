# Forward, back and turning. Velocities are shares of command_node's speeds.
arm: victory
handshapes:
  thumb_up: {velocity: {forward: 1}}
  thumb_down: {velocity: {forward: -1}}
  point_left: {velocity: {turn: 1}}
  point_right: {velocity: {turn: -1}}
