// The tools, under Omnigent's names and with its arguments. Each description's first line goes into every request.
import * as z from 'zod';
import type { ServedTool } from '../wire/policy-names.ts';

const text = (description: string) => z.string().trim().min(1).describe(description);
const CHILD = "The child's id";
const task = {
  name: text('A short name'),
  prompt: text('What each run is to do'),
  rrule: text('An RFC 5545 rule, at most hourly, such as FREQ=DAILY;BYHOUR=9;BYMINUTE=0'),
  timezone: text('An IANA name; UTC by default').optional(),
  workspace: text("The folder; this session's by default").optional(),
};

/** `needs` is what the server or the session must offer. */
const tool = <Shape extends z.ZodRawShape>(
  needs: 'sessions' | 'children' | 'comments' | 'schedule',
  description: string,
  shape: Shape,
) => ({ needs, description, input: z.object(shape) }) as const;

export const CATALOG = {
  sys_session_list: tool('sessions', "List this project's sessions and your children.", {
    limit: z.int().min(1).max(100).default(20),
    cursor: text('From the previous page').optional(),
    all_projects: z.boolean().default(false).describe('Also those of other projects; the user is asked'),
  }),
  sys_session_get_info: tool('sessions', "Get a session's state.", {
    session_id: text('This session by default').optional(),
  }),
  sys_session_get_history: tool('sessions', "Read the end of a session's transcript.", {
    conversation_id: text("The session's id"),
    tail_items: z.int().min(1).max(100).default(10),
    content_max_chars: z.int().min(1).max(20_000).default(2000).describe('For each item'),
    content_offset_chars: z.int().min(0).default(0),
  }),
  sys_session_rename: tool('sessions', 'Give this session a title.', { title: text('A few words').max(200) }),
  sys_session_create: tool(
    'children',
    'Start a child session with a task.\nIts answer comes to you as a message, so end your turn and do not poll.',
    {
      message: text('The whole task: the child sees nothing of this chat').optional(),
      title: text('A few words').max(100).optional(),
      model: text('Yours by default').optional(),
      worktree: text(
        'A name for a new git worktree, in which the child works on a branch of its own. Without it, it shares your folder',
      ).optional(),
    },
  ),
  sys_session_send: tool(
    'children',
    'Give one of your children a further task.\nIts answer comes to you as a message.',
    {
      session_id: text(CHILD),
      args: z.union([text('The task'), z.object({ input: text('The task') })]),
    },
  ),
  sys_cancel_task: tool('children', "Stop a child's work; no answer follows.", { task_id: text(CHILD) }),
  sys_session_close: tool('children', 'End a child for good; its worktree stays.', { conversation_id: text(CHILD) }),
  list_comments: tool('comments', "List the review comments on this session's files.", {
    path: text('Only those on this file').optional(),
    status: z.enum(['draft', 'addressed']).optional(),
  }),
  update_comment: tool('comments', 'Mark a review comment as addressed, or open it again.', {
    comment_id: text("The comment's id"),
    status: z.enum(['draft', 'addressed']),
  }),
  sys_scheduled_task_create: tool('schedule', 'Schedule a prompt to run in a new session, repeatedly.', task),
  sys_scheduled_task_list: tool('schedule', 'List the scheduled tasks.', {}),
  sys_scheduled_task_update: tool('schedule', 'Change, pause or resume a scheduled task.', {
    scheduled_task_id: text("The task's id"),
    ...z.object(task).partial().shape,
    state: z.enum(['active', 'paused']).optional(),
  }),
  sys_scheduled_task_delete: tool('schedule', 'Delete a scheduled task.', { scheduled_task_id: text("The task's id") }),
} satisfies Record<Exclude<ServedTool, 'structured_output'>, unknown>;

export type ToolName = keyof typeof CATALOG;
export type InputOf<Name extends ToolName> = z.infer<(typeof CATALOG)[Name]['input']>;
