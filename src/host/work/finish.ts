import type { WorkActions } from './action.ts';

export const FINISH_ACTIONS: WorkActions = {};
